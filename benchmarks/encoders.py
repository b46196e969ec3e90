"""Each encoder's speed on EWT's sentences, beside spaCy's own CNN of the same width and depth."""

from functools import partial

import spacy
from spacy.ml.models.tok2vec import build_hash_embed_cnn_tok2vec
from spacy.training import minibatch_by_words
from thinc.api import Adam, Model

from spacy_nlpext.layers.tok2vec.factory import make_encoder
from spacy_nlpext.ner.formats import read_passages

from .harness import CORPORA, Row, compare, print_rows

SENTENCES = CORPORA / "uner_ewt/en_ewt-ud-test.iob2.gz"
NAMES = ("cnn", "bilstm", "all-MiniLM-L6-v2")


def _train(model: Model, docs: list) -> None:
    optimizer = Adam(0.001, use_averages=False)
    for batch in minibatch_by_words(docs, 500):
        vectors, backprop = model.begin_update(batch)
        backprop(vectors)
        model.finish_update(optimizer)


def _predict(model: Model, batches: list[list]) -> None:
    for batch in batches:
        model.predict(batch)


def rows() -> list[Row]:
    nlp = spacy.blank("en")
    texts = [passage.text for passage in read_passages(SENTENCES)[:256]]
    docs = list(nlp.pipe(texts))
    work = {
        "predict a batch": partial(_predict, batches=[docs]),
        "predict one long Doc": partial(_predict, batches=[[nlp(" ".join(texts))]]),
        "predict Doc by Doc": partial(_predict, batches=[[doc] for doc in docs]),
        "train": partial(_train, docs=docs),
    }
    theirs = build_hash_embed_cnn_tok2vec(
        width=128,
        depth=4,
        embed_size=5000,
        window_size=1,
        maxout_pieces=3,
        subword_features=True,
        pretrained_vectors=False,
    ).initialize(X=docs[:5])
    amount = {"amount": sum(map(len, docs)) / 1000, "unit": "k words", "repeats": 2}
    found = []
    for name in NAMES:
        ours = make_encoder(name, 128).initialize(X=docs[:5])
        for what, run in work.items():
            pair = partial(run, ours), "HashEmbedCNN", partial(run, theirs)
            found.append(compare(f"{name}: {what}", *pair, **amount))
    return found


if __name__ == "__main__":
    print_rows(rows())
