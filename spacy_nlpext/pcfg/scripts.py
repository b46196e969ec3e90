"""Whether text is in the writing system that a bundled grammar was trained on."""

import regex

from ..text.chinese import HAN

_SCRIPTS = {"en": r"\p{Latin}", "zh": f"[{HAN}]"}
_LETTER, _HAN = regex.compile(r"\p{L}"), regex.compile(f"[{HAN}]")
# A few Greek letters in a formula make no foreign text.
_MIN_FOREIGN_LETTERS = 4


def is_foreign(text: str, lang: str | None) -> bool:
    """Say whether most of a text is in another script than a language's, if that is known."""
    if lang not in _SCRIPTS or (lang == "en" and text.isascii()):
        return False
    n_own = len(regex.findall(_SCRIPTS[lang], text))
    if lang == "zh" and n_own:  # Chinese text quotes long names in other scripts
        return False
    # A Chinese character says as much as two letters or more.
    n_foreign = len(_LETTER.findall(text)) + len(_HAN.findall(text)) - n_own
    return n_foreign > n_own and n_foreign >= _MIN_FOREIGN_LETTERS
