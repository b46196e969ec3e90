"""spaCy's English tokenizer, changed where Universal Dependencies cuts otherwise.

UD keeps a prefix with its word, and keeps telephone numbers and runs of marks whole.
"""

import re

from spacy.lang.en import English
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab

_PREFIXES = (
    "anti|bi|co|counter|cross|de|e|eco|ex|extra|hyper|inter|intra|macro|micro|mid|mini|mis|multi|"
    "neo|non|over|pan|post|pre|pro|pseudo|quasi|re|semi|sub|super|trans|tri|ultra|un|vice"
)
_RUN = r"[!?]{2,}|\*{2,}|={2,}|_{2,}|\${2,}|\+{2,}|-{2,}|<{2,}|>{2,}"
_WHOLE = [
    rf"(?i:{_PREFIXES})-[^\W\d_]+",
    r"(?:(?:1-)?\d{3}[-/])?\d{3}-\d{4}",  # a telephone number
    r"\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4}",  # a date
    r"[!?]{2,}|[-=*_+]{3,}",
    r"(?i:[bw]/[co]?)",
]
_ABBREVIATIONS = """Capt. Col. Lt. Maj. Sgt. Cpl. Pvt. Drs. Sens. Reps. Ft. Ave. Blvd. Rd. Dept.
Attn. al. etc. ext. approx. Tue. Tues. Thu. Thur. Thurs. Fri. U.S.A. Yahoo!"""
_CUTS = [("wan", "na"), ("out", "ta"), ("and", "/", "or"), (")", ":")]
_INFIXES = [r'(?<=\S)(?:[()<>"]|--+|[!?]{2,})', r"(?<=[^\W\d_])[,;](?=\d)"]


def build_tokenizer(vocab: Vocab) -> Tokenizer:
    """Return the tokenizer."""
    usual = English.Defaults
    rules = usual.tokenizer_exceptions | {word: [{"ORTH": word}] for word in _ABBREVIATIONS.split()}
    rules |= {"".join(words): [{"ORTH": word} for word in words] for words in _CUTS}
    prefixes = [*_RUN.split("|"), r"-(?=[^\W\d_]{2})", *(usual.prefixes or ())]
    suffixes = [*_RUN.split("|"), r"(?<=[^\W\d_]{2})[-/]", *(usual.suffixes or ())]
    return Tokenizer(
        vocab,
        rules,
        compile_prefix_regex(prefixes).search,
        compile_suffix_regex(suffixes).search,
        compile_infix_regex([*_INFIXES, *usual.infixes]).finditer,
        re.compile(f"(?:{'|'.join(_WHOLE)})$").match,
        usual.url_match,
    )
