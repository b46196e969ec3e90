"""The English words that the reading of events treats specially."""

from ...text.inflections import inflections
from ...text.word_lists import word_list


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _inflected(text: str) -> frozenset[str]:
    return frozenset().union(*map(inflections, text.split()))


#: These say that the event below them did not take place.
NEGATING = _inflected(" ".join(word_list("negations", "verbs")))
#: These keep their object from taking place: "regulators blocked the acquisition".
BLOCKING = _inflected("block veto prohibit prevent bar ban thwart foil avert scrap cancel")
#: These put the event below them in the future.
PLANNING = _inflected("plan intend intention expect schedule set due")
#: These leave open whether the event below them takes place.
WISHING = _inflected("want hope aim seek propose try attempt consider offer threaten")
#: Their subject is a speaker, who need have no part in what is said.
REPORTING = _inflected("""
say tell state report announce confirm disclose reveal add claim allege explain note write warn
insist argue suggest testify declare acknowledge admit deny comment believe think ask
""")
#: These lend their date to an event that is their noun: "the sale was announced on Monday".
ANNOUNCING = _inflected("announce confirm disclose reveal unveil")
#: An organization that announces one of these is a party to it.
DEALS = _inflected("acquisition purchase takeover buyout merger sale investment launch")
#: These lend the event below them their subject and date: "AMD completed the acquisition".
SUPPORTING = _inflected("""
complete close finalize finalise finish conclude begin start continue launch make conduct undertake
occur happen agree agreement decide decision reach manage prepare submit tender file
""").union(NEGATING, PLANNING, WISHING)
#: These name a state, or only help another verb.
STATES = _inflected("""
be have do seem appear value price include contain remain know mean need like feel believe think
belong consist depend exist lack call name base locate situate own accord
""") | _words("'s 're 've 'm 'd")
#: Nouns that are events with no types named.
EVENT_NOUNS = DEALS | _inflected("""
layoff lawsuit resignation retirement appointment arrest attack invasion murder assassination
robbery death visit
""")
#: The owner of one of these undergoes it: "Palme's murder".
UNDERGONE = _inflected("murder assassination killing arrest appointment dismissal death")
PRICING = _inflected("value worth price total cost")
#: After one of these, pounds are money and no weight.
PAYING = _words("for worth") | _inflected("pay cost spend raise fine invest")
#: "not only bought" denies nothing.
FOCUSING = _words("only just merely simply")
FUTURE = _words("will 'll wo shall would may might could")
#: These leave open whether their clause takes place.
HYPOTHETICAL = _words("may might could can should must if unless whether almost nearly perhaps")
#: The clause that one of these introduces is no fact.
DOUBTING = _inflected("""
deny denial doubt dispute refute reject dismiss wonder ask rumor rumour speculate speculation fear
hope wish pretend imagine demand propose myth
""") | _words("false untrue wrong unlikely unclear possible impossible")
#: These negate a verb from its subject or object too.
NONE = _words("no none nobody nothing neither nor")
#: What follows one of these is not the event's own time, amount or participant.
ASIDES = _words("""
after before following since until till despite amid because like unlike than including according
except without instead
""")
#: A measure before one of these is an age, or counts from another event.
RELATIVE = _words("old later earlier after before")
#: What follows one of these is not the agent, whatever the labeller says.
NO_AGENT = _words("with to against for in at on from")
PERSONAL = _words("he him his she her")
IMPERSONAL = _words("it its")
PRONOUNS = (PERSONAL | IMPERSONAL).union(
    _words("they them their i me my we us our you your this these those")
)
#: These only point to another word of the clause.
PLACEHOLDERS = _words("""
who whom which that what where when there here each himself herself itself themselves
""")
PERSON_LABELS = _words("PER PERSON")
#: Entities of these kinds are values, and no participants.
VALUE_LABELS = _words("DATE TIME MONEY PERCENT QUANTITY CARDINAL ORDINAL")
