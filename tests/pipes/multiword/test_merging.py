import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_nlpext.core.errors import DataError, LimitError
from spacy_nlpext.pipes.multiword.formats import read_phrases
from spacy_nlpext.pipes.multiword.model import Multiwords


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_multiword", config={"phrases": ["an e-mail address", "machine learning"]})
    return nlp


def merged(nlp, text):
    plain = {(token.idx, token.text) for token in nlp.make_doc(text)}
    doc = nlp(text)
    assert doc.text == text
    return [token.text for token in doc if (token.idx, token.text) not in plain]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (
            "No one in Las Vegas spends less than $10 000.",
            "No one|in|Las Vegas|spends|less|than|$|10 000|.",
        ),
        (
            "Write to Dr. Kowalski at j.kowalski@example.org.",
            "Write|to|Dr.|Kowalski|at|j.kowalski@example.org|.",
        ),
    ],
)
def test_with_no_setup(text, tokens):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_multiword")
    assert [token.text for token in nlp(text)] == tokens.split("|")


#: Brackets mark what is merged.
MARKED = [
    "Write to Dr. Kowalski at [an e-mail address].",
    "Write to [Jan@Mail.Example.ORG] today",
    "[Machine Learning] and [MACHINE  LEARNING] in [LAS VEGAS], not las vegas",
    "in [Las\nVegas] and [Las\u00a0Vegas], not Las\n\nVegas or Las\tVegas",
    "a [New York]-based firm in [New York City], with no one-way streets",
    "a [coup d\u2019état] or [de\u0301ja\u0300 vu] in İzmir and [Hong Kong]",
    "[12 500] people and [1 234 567.89] euros",
    "In [12 500] cases it was [5 000]-[10 000] km",
    "Boeing [747\u00a0400] or [10\u202f000,50]",
    "He paid USD [12 500], and Smith [10 000], and Jones $[250 251]",
    "in 2019 100 people",
    "in 2019 [100 000] people",
    "on May 5 100 people came, and on May 6 [200 000]",
    "see page 12 300 times",
    "a Boeing 747 400",
    "at 10:30 200 left",
    "of COVID-19 300 died",
    "call 555 123 4567, +48 601 234 567 or (555) 123 456",
    "rooms 101 102 and 100 200 300",
    "he wrote 3 100-page books",
    "10\n000 and 10  000 and 020 794",
]


@pytest.mark.parametrize("marked", MARKED)
def test_what_is_merged(nlp, marked):
    expected = [part.partition("]")[0] for part in marked.split("[")[1:]]
    assert merged(nlp, marked.replace("[", "").replace("]", "")) == expected


def test_a_batch_merges_nothing_across_docs(nlp):
    texts = ["in Las", "", "Vegas 10", "000 in Las Vegas", "", "no one"]
    found = [[token.text for token in doc] for doc in nlp.pipe(texts)]
    assert found == [["in", "Las"], [], ["Vegas", "10"], ["000", "in", "Las Vegas"], [], ["no one"]]


def test_docs_of_several_vocabularies(nlp):
    docs = [nlp.make_doc("no one"), Doc(Vocab(), ["Qwyx", "Hong", "Kong"])]
    nlp.get_pipe("nlpext_multiword").annotate(docs)
    assert list(map(len, docs)) == [1, 2]


def test_a_number_has_its_digits_as_its_norm(nlp):
    assert nlp("no one has 1 250 000.5")[-1].norm_ == "1250000.5"


def test_annotations_are_merged_as_by_retokenize(nlp):
    def parsed():
        return Doc(
            nlp.vocab,
            ["No", "one", "left", "Las", "Vegas", "today"],
            heads=[1, 2, 2, 4, 2, 2],
            deps=["det", "nsubj", "ROOT", "compound", "obj", "obl"],
            tags=["DT", "NN", "VBD", "NNP", "NNP", "NN"],
            ents=["O", "O", "O", "B-GPE", "I-GPE", "B-DATE"],
        )

    expected = parsed()
    with expected.retokenize() as retokenizer:
        retokenizer.merge(expected[:2])
        retokenizer.merge(expected[3:5])
    assert nlp(parsed()).to_json() == expected.to_json()


def test_span_groups_follow_their_words(nlp):
    doc = nlp.make_doc("No one left Las Vegas today")
    doc.spans["all"] = [Span(doc, 1, 3, "A"), Span(doc, 5, 6, "B", kb_id="Q1"), doc[6:6]]
    found = [(span.text, span.label_, span.kb_id_) for span in nlp(doc).spans["all"]]
    assert found == [("No one left", "A", ""), ("today", "B", "Q1"), ("", "", "")]


@pytest.mark.parametrize(
    "annotation",
    [
        {"sent_starts": [True, False, True]},
        {"ents": ["B-X", "I-X", "O"]},
        {"ents": ["O", "O", "B-X"]},
    ],
)
def test_sentences_and_entities_are_not_crossed(nlp, annotation):
    assert len(nlp(Doc(nlp.vocab, ["said", "no", "one"], **annotation))) == 3


def test_other_languages_need_phrases_of_their_own(tmp_path):
    nlp = spacy.blank("zh")
    pipe = nlp.add_pipe("nlpext_multiword")
    assert merged(nlp, "机器学习花了10 000元, no one") == ["10 000"]
    (tmp_path / "a.txt").write_bytes("\ufeff机器 学习\r\n\r\n# a note\r\n C#语言 ".encode())
    pipe.add_phrases(tmp_path / "a.txt")
    assert merged(nlp, "用C#语言做机器学习") == ["C#语言", "机器学习"]


def test_a_negative_number_is_one_token(nlp):
    assert merged(nlp, "From -5 000 (\u22121 200) to 3 000.") == ["-5 000", "\u22121 200", "3 000"]
    assert nlp("-5 000")[0].norm_ == "-5000"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "heat pump\nsolar panel\n"),
        ("a.csv", "Term,count\nheat pump,3\nsolar panel,4\n"),
        ("a.json", '["heat pump", "solar panel"]'),
        ("a.txt", "heat_pump\nsolar panel\t5\n"),
    ],
)
def test_a_list_of_phrases_as_people_keep_one(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_phrases(tmp_path / name) == ["heat pump", "solar panel"]


def test_several_columns_need_a_header(tmp_path):
    (tmp_path / "a.csv").write_text("heat pump,device\n")
    with pytest.raises(DataError, match="columns named phrase"):
        read_phrases(tmp_path / "a.csv")


def test_settings_turn_each_kind_off():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_multiword", config={"builtin": False, "numbers": False, "emails": False})
    assert merged(nlp, "No one has 10 000 at a@Example.COM") == []


def test_a_phrase_has_a_limit():
    with pytest.raises(LimitError):
        Multiwords(["a " * 600])


WORDS = st.sampled_from(["a", "b", "ab", "é", "\ud800", "\0"])


@given(st.lists(st.lists(WORDS, min_size=2, max_size=4), max_size=8), st.lists(WORDS, max_size=20))
def test_the_longest_then_the_first_listed_wins(phrases, words):
    expected = [[word] for word in words]
    for phrase in sorted(phrases, key=len, reverse=True):
        for i in range(len(words)):
            if expected[i : i + len(phrase)] == [[word] for word in phrase]:
                expected[i : i + len(phrase)] = [phrase] + [[]] * (len(phrase) - 1)
    model = Multiwords(map(" ".join, phrases))
    assert model.merge_many([words, [], words], "_")[2] == ["_".join(p) for p in expected if p]
