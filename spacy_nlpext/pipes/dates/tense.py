"""Whether an English date lies in the past, by the tense of its clause.

It reads Penn tags, and the dependencies of UD or of spaCy's own pipelines.
"""

from spacy.tokens import Token

#: A date under one of these may lie ahead whatever the tense: "booked a table for Friday".
_PREPOSITIONS = frozenset({"for", "until", "till", "by", "to", "before", "ahead"})
#: So may the date of one of these: "it was due on Friday".
_PREDICATES = frozenset(
    {"due", "scheduled", "rescheduled", "planned", "set", "expected"}
    | {"wanted", "needed", "hoped", "booked", "reserved"}
)
_AUXILIARIES = ("aux", "auxpass", "aux:pass", "cop")
_PERFECT = frozenset({"has", "have", "had", "'ve", "’ve"})


def is_past(word: Token) -> bool:
    """Say whether the clause of a date's word tells of something that has happened."""
    for head in (word, *word.ancestors):
        markers = {child.lower_ for child in head.children if child.dep_ == "case"}
        if markers & _PREPOSITIONS or head.lower_ in _PREPOSITIONS or head.lower_ in _PREDICATES:
            return False
        if any(child.tag_ == "TO" for child in head.children):  # "agreed to meet on Friday"
            return False
        finite = next((child for child in head.children if child.dep_ in _AUXILIARIES), head)
        if finite.tag_ in ("VBD", "VBZ", "VBP", "VB", "MD"):
            if head.tag_ == "VBG" and head.dep_ == "ccomp":  # "said she was leaving on Friday"
                return False
            return finite.tag_ == "VBD" or (finite.lower_ in _PERFECT and head.tag_ == "VBN")
    return head.tag_ == "VBN"  # a clause with no finite verb: "Posted on 3 May"
