"""Whether a date lies in the past, by its clause: the tense in English, the aspect in Chinese.

It reads the dependencies of UD or of spaCy's own pipelines, and for English Penn tags.
"""

import re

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
_PERFECTIVE = frozenset({"了", "过", "過"})
_ALREADY = frozenset({"已", "已经", "已經", "曾", "曾经", "曾經", "刚", "剛", "刚刚", "剛剛"})
_PROSPECTIVE = frozenset(
    {"将", "將", "即将", "即將", "会", "會", "要", "就要", "就", "再"}
    | {"可能", "应该", "應該", "别", "別", "不", "吧"}
)
#: Verbs that arrange a date or tell its state: "已定于3月5日举行", "周五已经没有票了".
_ARRANGING = re.compile("[定订訂约約改有没沒满滿是]|计划|計劃|预计|預計|安排|推迟|推遲")


def _is_past_in_english(word: Token) -> bool:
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


def _is_past_in_chinese(word: Token) -> bool:
    """Say whether the verb that a date belongs to is marked as done."""
    for head in (word, *word.ancestors):
        beside = {child.text for child in head.children}
        if "的" in beside:  # "买了周五的票"
            return False
        if head.pos_ == "VERB" and head.text != "截至":
            clause = [head, *(child for child in head.children if child.pos_ == "VERB")]
            is_arranged = any(_ARRANGING.search(verb.text) for verb in clause)
            # "周五吃了饭就去" is done only by then, and a final 了 may tell of what is about to be.
            if is_arranged or head.dep_ == "advcl" or beside & _PROSPECTIVE:
                return False
            after = head.doc[head.i + 1 : head.i + 3]
            is_done = len(after) == 2 and after[0].text in _PERFECTIVE and not after[1].is_punct
            return is_done or bool(beside & _ALREADY)
    return False


#: By language, whether the clause of a date's word tells of something that has happened.
IS_PAST = {"en": _is_past_in_english, "zh": _is_past_in_chinese}
