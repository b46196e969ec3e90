import re

import spacy
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from spacy_nlpext.server.page.markup import marked

DOC = spacy.blank("en")("Ann's <b> sister, who left, sold it.")
BOUNDS = st.lists(st.integers(0, len(DOC)), min_size=2, max_size=2, unique=True).map(sorted)


@given(st.lists(BOUNDS, max_size=6))
def test_marks_hold_their_spans_and_leave_the_text_whole(bounds):
    marks = [(DOC[start:end], f"#{number}") for number, (start, end) in enumerate(bounds)]
    root = html.fromstring(marked(DOC[:], marks))

    def text_of(element):
        return re.sub(r" #\d", "", element.text_content())

    assert text_of(root) == DOC.text
    shown = {mark[-1].text: text_of(mark) for mark in root.iter("mark")}
    assert shown.items() <= {label: span.text for span, label in marks}.items()
    if not any(a < c < b < d for a, b in bounds for c, d in bounds):
        assert len(shown) == len(marks)
