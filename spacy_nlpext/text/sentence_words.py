"""The English words that decide whether a full stop ends a sentence."""

from .word_lists import word_list


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LEADING = word_list("abbreviations", "prepositive")
UNITS_TOO = word_list("abbreviations", "prepositive or final")
LEADING_IF_CAPITAL = word_list("abbreviations", "prepositive if capitalized")
NUMBERING = word_list("abbreviations", "before numbers")
OTHER = word_list("abbreviations", "general")
BEFORE_LOWER_CASE = word_list("abbreviations", "before lower case")
CLOSING = word_list("abbreviations", "final")
STARTERS = word_list("function_words", "sentence starters")
LOWER_CASE_STARTERS = word_list("function_words", "lower-case starters")
CONTINUATIONS = word_list("function_words", "continuations")
PREPOSITIONS = word_list("function_words", "prepositions", "more prepositions")
#: Names that hold an exclamation mark.
EXCLAIMED = _words("Yahoo Jeopardy Wham Yum Panic")
#: What may follow "p.m." with a capital.
AFTER_A_TIME = _words("""
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April May June
    July August September October November December Jan Feb Aug Sept Oct Nov Dec Eastern Central
    Mountain Pacific
""")
#: What a number follows when it is not the marker of a list.
#: A letter after one of these is a label, and no initial of a name.
BEFORE_A_LABEL = _words("""
    plan option vitamin appendix annex exhibit section part type grade class group category series
    figure table schedule phase gate terminal platform room block building hepatitis variant version
""")
BEFORE_A_NUMBER = PREPOSITIONS | _words("""
    and or is was are were chapter page figure table section step part number version line
""")
