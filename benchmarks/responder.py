"""The responder beside JoeyNMT (generation) and scikit-learn (retrieval), on one thread.

JoeyNMT 2.3 is installed with ``pip install --no-deps joeynmt==2.3.0 importlib_metadata zipp``.
It gets our pieces and a network of the same size, and is timed twice: on unsorted batches, as it
makes them itself, and on batches sorted by length for it. Either way, its searches are told how
long each batch's longest reference is, so that a loop in its output costs it nothing.
"""

import sys
from functools import partial
from itertools import chain, count, islice
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import torch

from spacy_nlpext.learn.schedule import rate_at
from spacy_nlpext.responder.formats import read_entries
from spacy_nlpext.responder.generator.decoding import Decoding
from spacy_nlpext.responder.generator.model import Generator
from spacy_nlpext.responder.generator.schedule import length_buckets
from spacy_nlpext.responder.generator.shape import Shape
from spacy_nlpext.responder.generator.trainer import Adam, Trainer
from spacy_nlpext.responder.model import Responder

from .harness import CORPORA, Row, compare, print_rows, seconds

STEPS, TURNS, BATCH_SIZE, RATE, DROPOUT = 200, 10, 650, 0.002, 0.1
STOCK_BATCH = 64
UNK, PAD, BOS, EOS = range(4)
UNUSED_IMPORTS = """matplotlib matplotlib.pyplot matplotlib.figure matplotlib.backends.backend_pdf
    plotly plotly.express sentencepiece subword_nmt torch.utils.tensorboard"""
CPU = torch.device("cpu")


def multi30k(split: str) -> list[tuple[str, str]]:
    sides = [CORPORA / f"multi30k/{split}.lc.norm.tok.{lang}.gz" for lang in ("de", "en")]
    return [(entry.key, entry.answer) for entry in read_entries(*sides)]


class Joey:
    """JoeyNMT's bidirectional GRU and Bahdanau decoder, stepped as its trainer steps them."""

    def __init__(self, generator: Generator, pairs: list[tuple[str, str]]) -> None:
        # It imports these for plots, logs and its own tokenizers, none of which is timed.
        for name in UNUSED_IMPORTS.split():
            sys.modules.setdefault(name, MagicMock())
        from joeynmt.model import build_model
        from joeynmt.vocabulary import Vocabulary

        self.encode = generator.vocabulary.encode_many
        specials = SimpleNamespace(sep_token=None, lang_tags=[])
        for number, name in enumerate(("unk", "pad", "bos", "eos")):
            vars(specials).update({f"{name}_token": f"<{name}>", f"{name}_id": number})
        self.vocabularies = [
            Vocabulary(list(map(str, np.unique(np.concatenate(self.encode(side)))[1:])), specials)
            for side in zip(*pairs, strict=True)
        ]
        layer = {"type": "recurrent", "rnn_type": "gru", "hidden_size": 256, "num_layers": 1}
        layer |= {"embeddings": {"embedding_dim": 256}}
        settings = {
            "tied_softmax": True,
            "encoder": {**layer, "bidirectional": True},
            "decoder": {**layer, "attention": "bahdanau", "hidden_dropout": DROPOUT},
        }
        self.model = build_model(settings, *self.vocabularies)
        self.model.loss_function = ("crossentropy", 0.0)
        self.adam = torch.optim.Adam(self.model.parameters(), RATE)

    def batch(self, pairs: list[tuple[str, str]]):
        from joeynmt.batch import Batch

        sides = []
        for texts, vocabulary, start in zip(
            zip(*pairs, strict=True), self.vocabularies, ([], [BOS]), strict=True
        ):
            rows = [
                torch.tensor([*start, *(vocabulary.lookup(str(i)) for i in pieces[:-1]), EOS])
                for pieces in self.encode(texts)
            ]
            sides.append(torch.nn.utils.rnn.pad_sequence(rows, True, PAD))
        source, target = sides
        lengths, indices = (source != PAD).sum(1), torch.arange(len(pairs))
        batch = Batch(source, lengths, None, target, None, indices, CPU, PAD, EOS)
        batch.sort_by_src_length()
        return batch

    def train(self, batches) -> None:
        self.model.train()
        for batch in batches:
            loss, *_ = self.model(return_type="loss", **vars(batch))
            (loss / batch.ntokens).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.adam.step()
            self.adam.zero_grad()

    def translate(self, batches, beam: int) -> None:
        from joeynmt.search import search

        self.model.eval()
        with torch.no_grad():
            for batch in batches:
                search(
                    self.model,
                    batch,
                    batch.trg.shape[1],
                    beam,
                    1.0,
                    autocast={"device_type": "cpu", "enabled": False},
                )


def generation_rows() -> list[Row]:
    pairs, test = multi30k("train"), multi30k("test_2016_flickr")
    generator = Generator.untrained(pairs, Shape(), 8000)
    trainer, joey = Trainer(generator), Joey(generator, pairs)
    sizes = (
        sum(map(np.size, generator.weights.values())),
        sum(p.numel() for p in joey.model.parameters()),
    )
    print("Weights: ours {:,}, JoeyNMT {:,}".format(*sizes), file=sys.stderr)
    lengths, random = generator.vocabulary.lengths(pairs), np.random.default_rng(0)
    stream = chain.from_iterable(length_buckets(lengths, BATCH_SIZE, random) for _ in count())

    def train(batches: list[list[tuple[str, str]]]) -> None:
        for batch in batches:
            trainer.accumulate(batch, DROPOUT)
            trainer.step(Adam(rate_at(trainer.n_steps, STEPS, RATE)))

    ours = helped = stock = n_pieces = n_stock_pieces = 0.0
    for _ in range(TURNS):
        batches = [[pairs[i] for i in rows] for rows in islice(stream, STEPS // TURNS)]
        prepared = [joey.batch(batch) for batch in batches]
        shuffled = [
            joey.batch([pairs[i] for i in random.choice(len(pairs), STOCK_BATCH)]) for _ in range(3)
        ]
        n_pieces += sum(batch.ntokens for batch in prepared)
        n_stock_pieces += sum(batch.ntokens for batch in shuffled)
        ours += seconds(partial(train, batches))
        helped += seconds(partial(joey.train, prepared))
        stock += seconds(partial(joey.train, shuffled))
    trainer.publish()
    stock *= n_pieces / n_stock_pieces
    found = [
        Row("Training", "JoeyNMT", ours, stock, 4, n_pieces, "target pieces"),
        Row("Training", "JoeyNMT, sorted", ours, helped, 4, n_pieces, "target pieces"),
    ]
    sources = [source for source, _ in test]
    generator.generate_many(sources[:1])
    by_length = sorted(test, key=lambda pair: len(pair[0]))
    for peer, order in (("JoeyNMT", test), ("JoeyNMT, sorted", by_length)):
        prepared = [
            joey.batch(order[i : i + STOCK_BATCH]) for i in range(0, len(test), STOCK_BATCH)
        ]
        for name, beam, target in (("Greedy search", 1, 5), ("Beam of 5", 5, 4)):
            search = partial(generator.generate_many, sources, Decoding(beam))
            theirs = partial(joey.translate, prepared, beam)
            rate = {"amount": len(test), "unit": "sentences", "repeats": 1 if beam > 1 else 2}
            found.append(compare(name, search, peer, theirs, target=target, **rate))
    return found


def retrieval_rows() -> list[Row]:
    """Time one question at a time against 100,000 distinct sentences."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [text for pair in multi30k("train") for text in pair]
    texts += [entry.answer for entry in read_entries(CORPORA / "e2e/trainset.csv.gz")]
    texts += [text for pair in multi30k("val") for text in pair]
    texts = list(dict.fromkeys(texts))[:100_000]
    responder = Responder.from_entries((text, str(i)) for i, text in enumerate(texts))
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32)
    by_term = vectorizer.fit_transform(texts).T.tocsr()
    questions = [english for _, english in multi30k("test_2016_flickr")[:100]]
    responder.respond("ready")
    return [
        compare(
            f"One question, {len(texts):,} entries",
            lambda: [responder.respond(question) for question in questions],
            "scikit-learn (sparse only)",
            lambda: [(vectorizer.transform([q]) @ by_term).toarray().argmax() for q in questions],
            amount=len(questions),
            unit="questions",
        )
    ]


def rows() -> list[Row]:
    torch.set_num_threads(1)
    return generation_rows() + retrieval_rows()


if __name__ == "__main__":
    print_rows(rows())
