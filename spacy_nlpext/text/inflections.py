"""The spellings of an English word with an ending."""

import re

_SHORT_SYLLABLE = re.compile(r"(?:qu|[^aeiou])[aeiou][^aeiouwxy]$")
_ONE_SYLLABLE = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiou]")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_PREFIX = re.compile(r"(?:over|under|with|fore|out|mis|up|re|un|be)?")
_IRREGULAR = """
arise arose arisen, be am is are was were been being, bear bore born borne, beat beaten,
begin began begun, bind bound, bite bit bitten, blow blew blown, break broke broken, bring brought,
build built, burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt,
dig dug, do did done, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled, fly flew flown,
forbid forbade forbidden, freeze froze frozen, get got gotten, give gave given, go went gone,
grow grew grown, hang hung, have has had, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lay laid, lead led, leave left, lend lent, lose lost, make made, meet met,
pay paid, ride rode ridden, ring rang rung, rise rose risen, run ran, say said, see saw seen,
seek sought, sell sold, send sent, shake shook shaken, shoot shot, show shown, shrink shrank shrunk,
sing sang sung, sink sank sunk, sit sat, slay slew slain, slide slid, speak spoke spoken,
spend spent, spin spun, stand stood, steal stole stolen, strike struck, swear swore sworn,
sweep swept, take took taken, teach taught, tear tore torn, tell told, think thought,
throw threw thrown, wear wore worn, win won, wind wound, write wrote written
"""
_FORMS = {forms[0]: forms[1:] for forms in map(str.split, _IRREGULAR.split(","))}
#: The irregular past tenses, but for those of "be" and "have".
IRREGULAR_PASTS = frozenset(
    forms[0] for verb, forms in _FORMS.items() if verb not in ("be", "have")
)


def with_ending(word: str, ending: str) -> set[str]:
    """Return a word with s, ed, ing, er, est or ly. Where stress decides, both spellings."""
    if _CONSONANT_Y.search(word) and ending != "ing":
        return {word[:-1] + ("ies" if ending == "s" else "i" + ending)}
    if ending == "s":
        endings = ["es"] if word.endswith(("s", "x", "z", "ch", "sh")) else ["s"]
        return {word + s for s in endings + ["es"] * word.endswith("o")}
    if ending == "ly":
        return {re.sub(r"(?<=[^aeiou])le$", "", word) + "al" * word.endswith("ic") + "ly"}
    if word.endswith("ie") and ending == "ing":
        return {word[:-2] + "ying"}
    if word.endswith("e") and not (ending == "ing" and word.endswith("ee")):
        return {word[:-1] + ending}
    if not _SHORT_SYLLABLE.search(word):
        return {word + ending}
    return {word + word[-1] + ending, *([] if _ONE_SYLLABLE.fullmatch(word) else [word + ending])}


def inflections(word: str) -> set[str]:
    """Return a lower-case verb or noun in all its forms: buy, buys, buying, bought."""
    prefix = "" if word in _FORMS else _PREFIX.match(word)[0]  # type: ignore[index]
    irregular = {prefix + form for form in _FORMS.get(word.removeprefix(prefix), ())}
    return irregular.union([word], *(with_ending(word, ending) for ending in ("s", "ed", "ing")))
