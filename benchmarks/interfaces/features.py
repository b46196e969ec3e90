"""What is timed: each feature's pipeline, texts, class and peer."""

from collections.abc import Callable
from dataclasses import dataclass

from spacy_nlpext.formats.files import read_jsonl, read_lines
from spacy_nlpext.responder.reading.squad import read_squad
from spacy_nlpext.text.sentences import split_sentences

from ..harness import CORPORA
from . import peers

WIKITEXT = CORPORA / "wikitext2/wiki.valid.tokens.gz"


def novels() -> list[str]:
    lines = read_lines(CORPORA / "eltec_eng/test.txt.xz")
    return [sentence.strip() for line in lines for sentence in split_sentences(line)]


def news() -> list[str]:
    return [
        "".join(line.split()) for line in read_lines(CORPORA / "sighan2005/pku_test_gold.utf8.gz")
    ]


def requests() -> list[str]:
    return [record["text"] for _, record in read_jsonl(CORPORA / "hwu64/train.jsonl.gz")]


def questions() -> list[str]:
    return [asked.question for asked in read_squad(CORPORA / "xquad/xquad.en.json.gz")[1]]


@dataclass(frozen=True)
class Feature:
    """A pipeline to time: a factory, a package, one trained here, or else a workflow's."""

    factory: str | None = None
    #: An installed pipeline, to which the factory is added if there is one.
    package: str | None = None
    #: The arguments of ``nlpext train``.
    training: tuple = ()
    lang: str = "en"
    texts: Callable[[], list[str]] = novels
    #: The size of the corpus and of the long document, which take about a second at most.
    n_characters: int = 60_000
    #: Given the pipe, returns the class's function of a list of texts.
    direct: Callable | None = None
    peer_name: str = ""
    peer: Callable | None = None
    #: The peer's function of a list of texts, if `peer` gives a spaCy pipeline.
    peer_direct: Callable | None = None
    #: The peer keeps its model in a global, so that loading it again costs nothing.
    peer_loads_once: bool = False


FEATURES = {
    "segmenter": Feature(
        lang="zh",
        factory="spacy-nlpext.Segmenter.v1",
        texts=news,
        n_characters=20_000,
        direct=lambda pipe: pipe.engine.cut_many,
        peer_name="jieba",
        peer=peers.jieba,
        peer_direct=peers.cut_with_jieba,
        peer_loads_once=True,
    ),
    "subwords": Feature(
        "nlpext_subwords",
        direct=lambda pipe: pipe.engine.encode_many,
        peer_name="tokenizers",
        peer=peers.tokenizers,
    ),
    "ngram": Feature(
        "nlpext_ngram",
        direct=lambda pipe: pipe.engine.full_scores_many,
        peer_name="KenLM",
        peer=peers.kenlm,
    ),
    "pcfg": Feature(
        "nlpext_pcfg",
        n_characters=20_000,
    ),
    "nlu": Feature(
        training=("nlu", CORPORA / "snips/train.tsv.gz"),
        texts=requests,
        n_characters=10_000,
        direct=lambda pipe: pipe.engine.parse_many,
        peer_name="TF-IDF + CRF",
        peer=peers.tfidf_crf,
    ),
    "responder": Feature(
        training=("responder", CORPORA / "arc/easy_train.jsonl.gz", "--generate", "false"),
        texts=requests,
        n_characters=6_000,
        direct=lambda pipe: pipe.engine.respond_many,
        peer_name="scikit-learn",
        peer=peers.nearest_question,
    ),
    "dates": Feature(
        "nlpext_dates",
        texts=requests,
        n_characters=6_000,
        peer_name="recognizers-text",
        peer=peers.recognizers,
        peer_loads_once=True,
    ),
    "sentences": Feature("nlpext_sentences", peer_name="sentencizer", peer=peers.sentencizer),
    "stems": Feature("nlpext_stems", peer_name="PyStemmer", peer=peers.pystemmer),
    "multiword": Feature(
        training=("multiword", WIKITEXT), peer_name="`PhraseMatcher`", peer=peers.phrase_matcher
    ),
    "keywords": Feature(
        training=("keywords", WIKITEXT), peer_name="scikit-learn", peer=peers.top_terms
    ),
    "textcat": Feature(
        training=("textcat", CORPORA / "uci_sentiment"),
        direct=lambda pipe: pipe.engine.predict_many,
        peer_name="scikit-learn",
        peer=peers.linear_classifier,
    ),
    "tagger": Feature(n_characters=20_000, peer_name="en_core_web_sm", peer=peers.small_tagger),
    "ner": Feature(n_characters=20_000, peer_name="en_core_web_sm", peer=peers.small_ner),
    "en_nlpext_sm": Feature(
        package="en_nlpext_sm",
        n_characters=10_000,
        peer_name="en_core_web_sm",
        peer=peers.small_english,
    ),
    "zh_nlpext_sm": Feature(
        package="zh_nlpext_sm",
        texts=news,
        n_characters=5_000,
        peer_name="zh_core_web_sm",
        peer=peers.small_chinese,
    ),
    "events": Feature(
        "nlpext_events",
        package="en_core_web_sm",
        n_characters=10_000,
        peer_name="the same pipeline without it",
        peer=peers.small_english,
    ),
    "reading": Feature(
        texts=questions, n_characters=500, direct=lambda pipe: pipe.engine.respond_many
    ),
    "linker": Feature(n_characters=20_000),
    "senses": Feature(n_characters=40_000),  # few sentences have one of its words
    "sql": Feature(texts=requests, n_characters=1_000),
    **{
        name: Feature(n_characters=5_000)
        for name in ("relations", "roles", "graphs", "aspects", "coref")
    },
}
