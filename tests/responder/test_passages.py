import math
from types import SimpleNamespace

import numpy as np
import pytest
import spacy
import srsly
from typer.testing import CliRunner

from scripts.evaluate.answers import evaluate
from spacy_nlpext import Responder
from spacy_nlpext.cli.main import app
from spacy_nlpext.core.errors import ModelError, NlpextError
from spacy_nlpext.responder.decision import Candidate
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.responder.generator.model import Output
from spacy_nlpext.responder.passages.codes import names_other_code
from spacy_nlpext.responder.passages.reranker import DEFAULT_RERANKER, Reranker
from spacy_nlpext.responder.passages.terms import Analyzer
from spacy_nlpext.responder.passages.writer import AnswerWriter
from tests.pipes.neural_lm.toy import save_bert

ARTICLES = {
    "Plant": "Plants store energy as starch.",
    "Animal": "Animals store energy as glycogen and fat.",
    "Black hole": "A black hole is a region that light cannot leave.",
    "Helium": "Helium is a noble gas. It is light. Helium is used in balloons. It has no smell.",
    "Rain": "It rains when the drops in a cloud grow heavy.",
}


@pytest.fixture(scope="module")
def manual(root):
    return Responder.from_file(root / "assets/manual", encoder=None)


@pytest.fixture(scope="module")
def encyclopedia():
    entries = [Entry(None, text, meta={"title": title}) for title, text in ARTICLES.items()]
    return Responder.from_entries(entries, None, sentences=1)


def test_an_answer_has_its_code_and_cites_its_section(root):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_responder").initialize(data=root / "assets/manual")
    doc = nlp("How do I exclude log files?")
    assert doc._.response.startswith("By default") and doc._.response.endswith(".cache\n```")
    assert doc._.citation == "kettle.md:17, Kettle > Backups > Excluding files"
    doc = nlp("Who won the World Cup?")
    assert (doc._.response, doc._.citation) == (None, None)


@pytest.fixture(scope="module")
def one_page(root):
    return Responder.from_file(root / "assets/small_manuals/test/gym.txt", encoder=None)


def test_a_one_page_manual_answers_and_refuses(root, one_page):
    rows = srsly.read_jsonl(root / "assets/manual_questions/small.jsonl")
    rows = [row for row in rows if row["manual"] == "gym.txt"]
    scores = evaluate(one_page, rows)
    assert scores["questions"]["right"] > 0.4 and scores["others"]["refused"] > 0.8


def test_chat_names_the_closest_section_when_it_refuses(root, tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("nlpext_responder", config={"threshold": 1.0})
    pipe.initialize(data=root / "assets/manual", encoder=None)
    nlp.to_disk(tmp_path)
    asked = "How do I exclude log files?\nWho won the World Cup?\n"
    first, *others, last = (
        CliRunner().invoke(app, ["chat", str(tmp_path)], asked).stdout.splitlines()
    )
    assert first == last and first.startswith("Sorry")
    assert others[0] == "  See [kettle.md:17, Kettle > Backups > Excluding files]"


def test_the_verifier_decides_between_excerpts_and_is_saved(tmp_path):
    # Only three of a passage's excerpts reach the verifier.
    articles = ARTICLES | {
        "Helium": "Helium is a noble gas. Helium fills balloons. It has no smell."
    }
    entries = [Entry(None, text, meta={"title": title}) for title, text in articles.items()]
    responder = Responder.from_entries(entries, None, sentences=1)
    search = responder.passages
    search.reranker = SimpleNamespace(score_many=lambda pairs: np.zeros(len(pairs)))
    for word in ("smell", "balloons"):
        search.verifier = SimpleNamespace(
            score_many=lambda pairs, word=word: np.array([50.0 * (word in p) for _, p in pairs])
        )
        assert word in responder.respond("tell me about helium").ranking[0]["text"]
    folder = save_bert(tmp_path, "BertForSequenceClassification", num_labels=1)
    search.reranker = search.verifier = Reranker.load(folder)
    copy = Responder.from_bytes(responder.to_bytes())
    assert copy.respond("what is helium").ranking == responder.respond("what is helium").ranking
    with pytest.raises(NlpextError, match="is for 'en'"):
        Responder.from_entries(entries, None, lang="de", reranker="thorough")


def test_bm25_follows_its_formula(encyclopedia):
    index, terms = encyclopedia.passages.index, ["energi", "helium", "unseen"]
    texts = [Analyzer("en").terms(f"{title} {title} {text}") for title, text in ARTICLES.items()]
    idf = {term: math.log(25 / (sum(term in text for text in texts) + 0.5)) for term in terms}
    mean = np.mean(list(map(len, texts)))
    expected = [
        sum(idf[t] * text.count(t) / (text.count(t) + 0.6 + 0.6 * len(text) / mean) for t in terms)
        for text in texts
    ]
    assert index.bm25(terms) * sum(idf.values()) == pytest.approx(expected, abs=1e-5)


def test_identifiers_and_chinese_are_split():
    assert Analyzer("en").terms("the AsyncClient's max_size") == [
        *("asynccli", "async", "client", "max", "size")
    ]
    assert Analyzer("zh").terms("北京") == ["北", "京", "北京"]


def test_passages_come_and_go_and_are_saved(manual):
    copy = Responder.from_bytes(manual.to_bytes())
    question = "How are snapshots encrypted?"
    assert copy.respond(question) == manual.respond(question)
    added = copy.add(None, "The bandwidth limit is set with the throttle option.")
    copy.remove("kettle.md:3", "storage.html:9")
    assert "AES" in manual.respond(question).text
    assert all("AES" not in one["text"] for one in copy.respond(question).ranking)
    assert copy.respond("How do I limit the bandwidth?").ranking[0]["id"] == added


@pytest.mark.parametrize(
    ("history", "text", "expected"),
    [
        (["how do plants store energy"], "and in animals?", "how do animals store energy"),
        (["what is a black hole", "A region."], "What about helium?", "what is a helium"),
        (["what is helium?", "A gas."], "what is it used for", "what is helium used for"),
        (["what is helium", "A gas.", "is it light", "Yes."], "who found it", "who found helium"),
        (["what is helium", "A gas."], "and why is the sky blue", "and why is the sky blue"),
        (
            ["what is the melting point of helium"],
            "and of tin?",
            "what is the melting point of tin",
        ),
        (["what is the speed of sound"], "and light?", "what is the speed of light"),
        (["what is the boiling point of helium"], "is it light", "is helium light"),
        (["what is the mass of helium"], "and the density?", "what is the density of helium"),
        (["what causes rain"], "what about malaria?", "what causes malaria"),
        (["what is a black hole"], "and a white one?", "what is a white hole"),
        (["what is the lightest gas"], "does it burn", "does the lightest gas burn"),
        (["how do fish breathe"], "and insects?", "how do insects breathe"),
        (["why do cats purr"], "what about a lion?", "why do lion purr"),
        ([], "and in animals?", "and in animals?"),
    ],
)
def test_a_follow_up_is_rewritten(encyclopedia, history, text, expected):
    assert encyclopedia.passages.standalone(text, history) == expected


def test_a_follow_up_finds_the_pair_that_it_means():
    pairs = [
        Entry("What is oxygen?", "A gas."),
        Entry("What is the boiling point of oxygen?", "90 K.", meta={"source": "Tables"}),
    ]
    responder = Responder.from_entries([*pairs, Entry(None, "Rain is wet.")], None)
    found = responder.respond("what about oxygen?", history=["what is the boiling point of neon"])
    assert (found.text, found.citation) == ("90 K.", "Tables")


@pytest.mark.parametrize(
    ("question", "text", "is_other"),
    [
        ("what is error E40", "Error E12 means no paper.", True),
        ("what does f-3 mean", "E3 means no paper.", True),
        ("I get error 404", "Error code 500 is a crash.", True),
        ("what is e-12", "E11 and E12 mean no paper.", False),
        ("what is error 4", "Errors 3 and 4 mean no paper.", False),
        ("can I return it after 45 days", "Return it within 30 days.", False),
        ("does it speak http2", "It speaks HTTP/1 and HTTP/2.", False),
        ("how do I clear E40", "Hold the button to clear any error.", False),
    ],
)
def test_codes_are_compared(question, text, is_other):
    assert names_other_code(question, text) == is_other


def test_a_passage_about_another_code_is_not_given():
    texts = ["Error E12 means that the tray is empty.", "Clean the rollers every month."]
    printer = Responder.from_entries([Entry(None, text) for text in texts], None)
    assert printer.respond("What does error E12 mean?").text == texts[0]
    assert printer.respond("What does error E13 mean?").text is None


def test_the_answer_is_the_sentence_that_is_asked_for(encyclopedia):
    best = encyclopedia.respond("Is it used in balloons?", history=["What is helium?"]).ranking[0]
    assert (best["text"], best["citation"]) == ("Helium is used in balloons.", "Helium")
    with pytest.raises(NlpextError, match="sentences must be"):
        Responder.from_entries([], None, sentences=0)


@pytest.mark.parametrize("text", ["", "?", "the of", "x" * 100_000])
def test_a_question_without_content_is_refused(manual, text):
    assert manual.respond(text, history=[text]).text is None


def test_the_reranker_equals_transformers(hub_file):
    transformers = pytest.importorskip("transformers")
    hub_file(DEFAULT_RERANKER, "config.json")
    pairs = [("why does it rain", text) for text in ARTICLES.values()]
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_RERANKER)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(DEFAULT_RERANKER)
    expected = network(**tokenizer(pairs, padding=True, return_tensors="pt")).logits[:, 0].tolist()
    reranker = Reranker.from_bytes(Reranker.load(DEFAULT_RERANKER).to_bytes())
    assert reranker.score_many(pairs) == pytest.approx(expected, abs=0.3)


def test_a_model_without_a_head_is_no_reranker(tmp_path):
    with pytest.raises(ModelError, match="cross-encoder"):
        Reranker.load(save_bert(tmp_path, "BertForQuestionAnswering"))


@pytest.mark.parametrize(
    ("written", "confidence", "is_used"),
    [
        ("Helium is light.", 0.9, True),
        ("Helium is light.", 0.7, False),
        ("It is blue.", 0.9, False),
    ],
)
def test_a_written_answer_must_be_confident_and_grounded(written, confidence, is_used):
    generator = SimpleNamespace(generate_many=lambda *_: [[Output(written, -1.0, confidence)]])
    entry = Entry(None, "It is light. It has no smell.", meta={"title": "Helium"})
    evidence = Candidate(entry.answer, 0.8, "retrieved", entry, {"citation": "Helium"})
    found = AnswerWriter(generator, 0.8).improve("is it light", evidence, Analyzer("en"))
    expected = (written, "generated") if is_used else (entry.answer, "retrieved")
    assert (found.text, found.source, found.details["citation"]) == (*expected, "Helium")
