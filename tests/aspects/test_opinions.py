import re

import pytest

from spacy_nlpext.aspects.opinion_words import OPINION_WORDS
from spacy_nlpext.aspects.opinions import is_judged, opinions_of

# Aspects are in brackets, after their polarity; then come the opinions on each.
CASES = """
a great [+screen] and poor [-battery life] = great | poor
the [+food] was tasty but overpriced = tasty, overpriced
the [+screen] is bright and the [-sound] is n't very good = bright | is n't very good
[+food] was great and friendly [+staff] = great | friendly
fast , friendly [+service] and cold , greasy [-fries] = fast, friendly | cold, greasy
I loved the [+pasta] but hated the [-music] = loved | hated
the [+pizza] at the [0bar] was really delicious = really delicious |
the [+food] and the [+service] were excellent = excellent | excellent
the [-soup] , which we had for [0lunch] , was not hot = not hot |
the [-hinge] is wobbly . = wobbly
the [0menu] is on the wall =
a top - notch [+camera] = top - notch
wonderful Thai [+curries] , although the [-room] is too small = wonderful | too small
the [+hot pot] was good = good
a poor [-lens] and great colours = poor
the [-app] keeps crashing = crashing
[+屏幕] 很 清晰 ， 但是 [-电池] 太 差 = 很 清晰 | 太 差
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_opinions(case):
    text, expected = case.split("=")
    words, aspects, polarities = [], [], []
    for i, part in enumerate(re.split(r"\[(.*?)\]", text)):
        if i % 2:
            aspects.append((len(words), len(words) + len(part.split())))
            polarities.append({"+": "positive", "-": "negative", "0": "neutral"}[part[0]])
        words += part[i % 2 :].split()
    found = opinions_of(words, aspects, polarities, OPINION_WORDS)
    shown = [", ".join(" ".join(words[a:b]) for a, b in opinions) for opinions in found]
    assert shown == [part.strip() for part in expected.split("|")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("poor [viewing angles] and", True),
        ("poor [viewing] angles", False),
        ("viewing [angles] are poor", False),
        ("the [viewing angles] are very poor", True),
        ("the [viewing angles] are here", False),
        ("good [and cheap]", False),
    ],
)
def test_terms_that_an_opinion_describes(text, expected):
    [before], term, after = map(str.split, re.split(r"[][]", text))
    assert is_judged(before, term, after, OPINION_WORDS) == expected
