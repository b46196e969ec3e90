"""The English words that the reading of events treats specially."""

import re

from ...text.inflections import inflections
from ...text.word_lists import word_list


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _inflected(text: str) -> frozenset[str]:
    return frozenset().union(*map(inflections, text.split()))


#: These say that the event below them did not take place.
NEGATING = _inflected(" ".join(word_list("negations", "verbs")))
#: These put the event below them in the future.
PLANNING = _inflected("plan intend intention expect schedule aim hope want seek propose set due")
#: These report an event, and lend it their date.
REPORTING = _inflected("say report state tell")
#: These lend the event below them their subject too: "AMD completed the acquisition".
SUPPORTING = _inflected("""
announce announcement confirm disclose reveal unveil complete completion close finalize finalise
finish conclude begin start launch make do carry conduct undertake hold take occur happen agree
agreement decide decision sign reach strike enter offer bid try attempt manage go move prepare
consider pursue submit tender file secure deal transaction talk cost value worth total be come
""").union(NEGATING, PLANNING)
#: These name a state, or only help another verb.
STATES = _inflected("be have do seem value price") | _words("'s 're 've 'm 'd")
PRICING = _inflected("value worth price total cost pay")
#: "not only bought" denies nothing.
FOCUSING = _words("only just merely simply")
FUTURE = _words("will 'll wo shall would may might could")
#: What follows one of these is another event, with a date of its own.
SEQUENCING = _words("after before following since until despite amid because")
#: What follows one of these is not the agent, whatever the labeller says.
NO_AGENT = _words("with to against for")
PRONOUNS = _words("it its he his she her they their")
#: Entities of these kinds are values, and no participants.
VALUE_LABELS = _words("DATE TIME MONEY PERCENT QUANTITY CARDINAL ORDINAL")
#: A noun that looks like an event's name.
EVENT_NOUN = re.compile(
    r"(?:\w{3,}(?:[st]ion|ment|ure)|merger|takeover|buyout|purchase|sale|launch|layoff|recall)s?"
)
