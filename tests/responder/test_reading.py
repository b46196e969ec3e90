import json
from itertools import pairwise

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import DataError, NlpextError, NotTrainedError
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.responder.corpus import read_examples
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.responder.formats import has_squad, read_entries
from spacy_nlpext.responder.model import Responder
from spacy_nlpext.responder.reading import spans, stage
from spacy_nlpext.responder.reading.evaluation import squad_f1
from spacy_nlpext.responder.reading.squad import read_questions
from spacy_nlpext.responder.task import TASK
from tests.pipes.neural_lm.toy import save_bert

TOWER = "The tower was built in 1874 by Ann Bell. It is 38 metres tall."
LAMP = "The first lamp burned paraffin. An electric lamp replaced it in 1931."
QUESTIONS = {
    TOWER: ("Who built the tower?", "Ann Bell"),
    LAMP: ("What did the lamp burn?", "paraffin"),
}
SQUAD = {
    "version": "1.1",
    "data": [
        {
            "title": "Light",
            "paragraphs": [
                {"context": text, "qas": [{"question": question, "answers": [{"text": answer}]}]}
                for text, (question, answer) in QUESTIONS.items()
            ],
        }
    ],
}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("reader"), "BertForQuestionAnswering")


@pytest.fixture
def squad(tmp_path):
    (tmp_path / "squad.json").write_text(json.dumps(SQUAD, indent=1))
    return tmp_path / "squad.json"


@pytest.fixture(scope="module")
def nlp(hub_file, root):
    pytest.importorskip("transformers")
    hub_file(stage.DEFAULT_READER, "config.json")
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_responder").initialize(data=root / "assets/reading", reader=True)
    return nlp


@pytest.mark.parametrize("n_words", [1, 9, 70])
def test_the_best_logit_equals_a_search_of_every_span(toy, n_words):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(toy)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(toy).requires_grad_(False)
    words = np.random.default_rng(0).choice("owl hunt mice at night the".split(), n_words).tolist()  # noqa: SIM905
    # The question and the special pieces leave 27 of 32 places. A window's share ends at a seam.
    firsts = [*range(0, n_words - 27, 21), max(n_words - 27, 0)]
    seams = [0, *((a + 27 + b) // 2 for a, b in pairwise(firsts)), n_words]
    best = []
    for first, share in zip(firsts, pairwise(seams), strict=True):
        read = words[first : first + 27]
        output = network(**tokenizer("mice ?", " ".join(read), return_tensors="pt"))
        starts, ends = output.start_logits[0, 4:-1], output.end_logits[0, 4:-1]
        best += [(starts[i - first] + ends[i - first :].max()).item() for i in range(*share)]
    reader = stage.load_reader(toy)
    pairs = [("mice ?", " ".join(words)), ("", "owl"), ("owl", " "), ("the owls hunt", "owl")]
    found = reader.read_many(pairs)
    assert found[0].logit == pytest.approx(max(best), abs=1e-4)
    assert found[1:3] == [None, None] and found[3][:2] == (0, 3)


def test_the_answer_that_rivals_share_is_chosen():
    rivals = spans.Spans(np.array([0, 2, 2]), np.array([2, 4, 2]), np.array([1.0, 1.0, 0.9]))
    assert spans.safest(rivals, np.ones(5, bool)) == (2, 2)


@given(st.lists(st.sampled_from(["Owls hunt. ", "x" * 700, " ", "北京。", "\n"]), min_size=1))
def test_parts_cover_a_long_passage(pieces):
    text = "a" + "".join(pieces) * (4000 // len("".join(pieces)) + 1)
    covered = np.array([character.isspace() for character in text])
    for part in stage.in_parts(Entry(None, text, "id")):
        start = part.meta["offset"]
        assert part.id == "id" and len(part.answer) <= 1500 and text.startswith(part.answer, start)
        covered[start : start + len(part.answer)] = True
    assert covered.all()


def test_only_the_passages_of_squad_are_stored(toy, squad):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_responder").initialize(data=squad, reader=str(toy), generate=True)
    engine = nlp.get_pipe("nlpext_responder").engine
    assert [(e.question, e.answer, e.id) for e in engine.entries] == [
        (None, TOWER, "Light:1"),
        (None, LAMP, "Light:2"),
    ]
    assert b"Who built" not in engine.to_bytes()
    loaded = Responder.from_bytes(engine.to_bytes())
    assert loaded.respond("Who built the tower?") == engine.respond("Who built the tower?")


def test_a_table_of_questions_gives_its_passages_to_a_reader(tmp_path):
    rows = [{"question": q, "context": LAMP, "answers": {"text": ["a", "b"]}} for q in ("A?", "B?")]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert read_entries(tmp_path, to_read=True) == [Entry(None, LAMP, "q.jsonl:1")]
    assert read_questions(tmp_path / "q.jsonl")[1] == ("B?", ["a", "b"], LAMP)


def test_the_dev_corpus_holds_the_questions(toy, squad):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_responder").initialize(data=squad, reader=str(toy))
    examples = list(read_examples(nlp, path=squad, target=None, encoding="utf-8", distinct=True))
    assert [(e.text, *e.reference.user_data["answers"]) for e in examples] == [*QUESTIONS.values()]


def test_mistakes_are_named(squad):
    with pytest.raises(NlpextError, match="--reader NAME"):
        spacy.blank("de").add_pipe("nlpext_responder").initialize(data=squad)
    with pytest.raises(NotTrainedError, match="--reader"):
        Responder.from_file(squad).respond("Who?", passage=TOWER)
    squad.write_text(json.dumps(SQUAD).replace('"context": "The first', '"text": "'))
    with pytest.raises(DataError, match=r"data\[0\].paragraphs\[1\]: 'context' is missing"):
        read_entries(squad)


@pytest.mark.parametrize(
    ("output", "references", "expected"),
    [
        ("the 38 metres.", ["38 metres tall"], 0.8),
        ("Bell's", ["Ann", "bells"], 1),
        ("38-metre", ["38 metre"], 0),
        ("北京。", ["在北京"], 0.8),
        ("", [], 1),
        ("Ann", [], 0),
    ],
)
def test_f1_follows_squad(output, references, expected):
    assert squad_f1(output, references) == pytest.approx(expected)


def test_it_answers_with_the_words_and_their_place(nlp):
    doc = nlp("How tall is the tower?")
    best = doc._.responses[0]
    assert doc._.response == "38 metres" == best["passage"][best["start"] : best["end"]]
    assert (best["source"], best["id"]) == ("read", "lighthouse.md:3")
    assert nlp("How tall is the tower at Gulll Point?")._.response == "38 metres"


@pytest.mark.parametrize(
    "text",
    ["Who won the World Cup?", "How tall is the Eiffel Tower?", "xkqzvw", "", "What is love?"],
)
def test_it_does_not_know_everything(nlp, text):
    assert nlp(text)._.response is None


@pytest.mark.slow
def test_pairs_and_long_passages_can_be_added(nlp):
    engine = nlp.get_pipe("nlpext_responder").engine
    filler = "The sea was calm that day, and the gulls slept on the rocks. " * 100
    text = f"{filler}The last keeper was Morag Tulloch. {filler}"
    ids = engine.add_many([Entry(None, text), ("Is there a cafe?", "No, bring a flask.")])
    best = engine.respond("Who was the last keeper?").ranking[0]
    assert engine.respond("Is there a cafe?").text == "No, bring a flask."
    engine.remove(*ids)
    assert (best["text"], best["id"]) == ("Morag Tulloch", ids[0])
    assert text.startswith("Morag", best["meta"]["offset"] + best["start"])
    doc = nlp.make_doc("Who was the last keeper?")
    doc._.passage = text[5000:7500]
    assert nlp(doc)._.response == "Morag Tulloch"


def test_evaluation_gives_the_passage_only_where_it_says_so(nlp, squad):
    report = TASK.evaluate(Evaluation(nlp, nlp.get_pipe("nlpext_responder"), squad))
    assert report.metrics["passage_given"]["f1"] == 1
    assert report.score == 0.5 > report.metrics["baseline_f1"]


def test_wrapped_prose_is_read_whole(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("The tower was built in 1874 by\nAnn Bell. It is 38\nmetres tall.\n")
    assert [entry.answer for entry in read_entries(path, to_read=True)] == [TOWER]
    for lines in ([TOWER, LAMP], ["cats purr", "dogs bark"]):
        path.write_text("\n".join(lines))
        assert [entry.answer for entry in read_entries(path, to_read=True)] == lines


def test_rows_exported_from_datasets(tmp_path):
    answers = {"text": ["Ann Bell"], "answer_start": [31]}
    row = {"context": TOWER, "question": "Who?", "answers": answers}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    assert has_squad(tmp_path / "a.jsonl")
    path = tmp_path / "a.csv"
    arrays = "{'text': array(['Ann Bell'], dtype=object), 'answer_start': array([31], dtype=int32)}"
    for cell in (answers, arrays, ["Ann Bell"]):
        path.write_text(f'question,answers\nWho?,"{cell}"\n')
        assert read_questions(path)[0].answers == ["Ann Bell"]
    path.write_text("question,answers\nWho?,['Ann\n")
    with pytest.raises(DataError, match=r"a\.csv:2"):
        read_questions(path)
