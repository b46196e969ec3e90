"""Stems, CoNLL-U and the tagger's pipeline on EWT, beside NLTK and spaCy's own."""

from functools import partial
from itertools import islice

import spacy
from spacy.training import minibatch_by_words
from spacy.training.converters import conllu_to_docs
from spacy.training.initialize import init_nlp
from spacy.util import minibatch

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.formats.conllu import read_documents
from spacy_nlpext.formats.files import read_text
from spacy_nlpext.pipeline.conllu import doc_of
from spacy_nlpext.tagger.corpus import Treebank
from spacy_nlpext.tagger.task import TASK, text_of

from .harness import CORPORA, Row, compare, print_rows

DEV, TEST = (CORPORA / f"ud_english_ewt/en_ewt-ud-{split}.conllu.gz" for split in ("dev", "test"))
# What spaCy's own configs use, at the same sizes.
STOCK_ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 128,
    "depth": 4,
    "embed_size": 5000,
    "window_size": 1,
    "maxout_pieces": 3,
    "subword_features": True,
}
STOCK_PARSER = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "parser",
    "use_upper": True,
}


def pipeline(stock: bool):
    """Return a pipeline with EWT dev's labels. Speed hardly depends on its weights."""
    config = build_config(TASK, None, None, {"paths.train": DEV})
    if stock:
        components = config["components"]
        components["tok2vec"]["model"] = STOCK_ENCODER
        components["parser"]["model"].update(STOCK_PARSER)
        del components["parser"]["update_with_oracle_cut_size"]
    return init_nlp(config)


def update(nlp, batches) -> None:
    optimizer = nlp.resume_training()
    for batch in batches:
        nlp.update(batch, sgd=optimizer, drop=0.15)


def annotate(nlp, texts) -> None:
    list(nlp.pipe(texts))


def pipeline_rows(texts, n_words) -> list[Row]:
    pipelines = pipeline(False), pipeline(True)
    passages = (Treebank(DEV, "utf-8", training=True)(nlp) for nlp in pipelines)
    batches = [list(islice(minibatch_by_words(each, 1000), 5)) for each in passages]
    ours, stock = (partial(update, *pair) for pair in zip(pipelines, batches, strict=True))
    n_trained = sum(len(example) for batch in batches[0] for example in batch)
    found = [
        compare(
            "Training", ours, "spaCy's layers", stock, repeats=2, amount=n_trained, unit="words"
        )
    ]
    short = ["She is computing the sums."] * 100
    uses = {
        "Tagging and parsing a corpus": (lambda nlp: annotate(nlp, texts), n_words),
        "One long Doc": (lambda nlp: nlp("\n\n".join(texts)), n_words),
        "One short text at a time": (lambda nlp: list(map(nlp, short)), 600),
    }
    for name, (use, amount) in uses.items():
        ours, stock = (partial(use, nlp) for nlp in pipelines)
        found.append(
            compare(name, ours, "spaCy's layers", stock, repeats=2, amount=amount, unit="words")
        )
    return found


def rows() -> list[Row]:
    from nltk.stem import SnowballStemmer

    documents = list(read_documents(TEST))
    texts = list(map(text_of, documents))
    blank, peer = spacy.blank("en"), SnowballStemmer("english")
    docs = list(blank.pipe(texts))
    size = {"amount": sum(map(len, docs)), "unit": "words"}

    def stem() -> list[list[str]]:
        return [doc._.stems for doc in blank.create_pipe("nlpext_stems").pipe(docs)]

    def read() -> list:
        sentences = (sentence for document in read_documents(TEST) for sentence in document)
        return [doc_of(blank.vocab, some) for some in minibatch(sentences, 10)]

    return [
        compare(
            "Stems of Docs",
            stem,
            "NLTK",
            lambda: [[peer.stem(token.text) for token in doc] for doc in docs],
            target=2,
            **size,
        ),
        compare(
            "CoNLL-U to Docs",
            read,
            "spacy convert",
            lambda: list(conllu_to_docs(read_text(TEST), no_print=True)),
            repeats=1,
            target=2,
            **size,
        ),
        *pipeline_rows(texts, size["amount"]),
    ]


if __name__ == "__main__":
    print_rows(rows())
