"""Distil the bundled static vectors from two sentence encoders.

    python -m scripts.bundle.vectors CORPORA spacy_nlpext/bundled/vectors-en.nlpext

Each piece starts as the teacher's vector for it alone. Ridge regression then moves the pieces so
that their sums point where the teacher's vectors of whole texts do. English pieces learn from
all-MiniLM-L6-v2, and Chinese characters from its multilingual sibling.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import regex
import typer
import xxhash
from scipy.sparse import csr_array, diags_array
from tokenizers import Tokenizer

from spacy_nlpext import Segmenter, SubwordModel
from spacy_nlpext.core.arrays import texts_of
from spacy_nlpext.layers.encoder import Encoder, Pieces
from spacy_nlpext.layers.pretrained import ENGLISH, MULTILINGUAL
from spacy_nlpext.subwords.formats.export import spec_to_json
from spacy_nlpext.subwords.vectors import StaticVectors

from .contacts import without_contacts
from .vectors_corpus import chinese_prose, chinese_requests, prose, requests

WIDTH = 128
RIDGE = 1.0
#: Fitted lengths let one rare word drown the rest of a short text; their square roots do not.
LENGTH_POWER = 0.5
KEPT_PIECE = regex.compile(r"\[UNK\]|(##)?[\p{Latin}\p{Common}]+(?<!\w\])")
HAN_WORD = regex.compile(r"\p{Script=Han}+")


class Teacher:
    """An encoder whose answers are kept on disk, since they are nearly all of the work."""

    def __init__(self, name: str, cache: Path, quantize: bool = False) -> None:
        encoder = Encoder.load(name, quantize=quantize)
        self.name, self.cache, self.encoder = name, cache, encoder
        self.spec = spec_to_json(encoder.subwords.spec) | {"padding": None, "truncation": None}

    def embed(self, items: list[str] | list[int]) -> np.ndarray:
        """Return the unit vectors of texts, or of single pieces given by id."""
        key = xxhash.xxh3_64_hexdigest(json.dumps([self.name, items]).encode())
        path = self.cache / f"{key}.npy"
        if not path.exists():
            parts = []
            for start in range(0, len(items), 2048):
                batch = [self._pieces(item) for item in items[start : start + 2048]]
                parts.append(unit(self.encoder.embed_pieces(batch)[0]))
            np.save(path, np.concatenate(parts).astype(np.float16))
        return np.load(path).astype(np.float32)

    def _pieces(self, item: str | int) -> Pieces:
        if isinstance(item, str):
            return self.encoder.tokenize(item)
        return Pieces(np.array([item]), np.empty((0, 2), np.int64))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def bags(rows: list[list[int]], n_pieces: int) -> csr_array:
    """Return how often each piece is in each text."""
    ids = np.concatenate(rows).astype(np.int32)
    offsets = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(ids), np.float32), ids, offsets), (len(rows), n_pieces))


def main_axes(covariance: np.ndarray) -> np.ndarray:
    return np.linalg.eigh(covariance)[1][:, ::-1][:, :WIDTH].astype(np.float32)


def fit(counts: csr_array, targets: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return the table near `prior` whose sums point at `targets`, by conjugate gradients."""
    table = prior
    for _ in range(2):
        # Only directions matter, so each text is scaled by the length of its present sum.
        design = diags_array(1 / np.maximum(np.linalg.norm(counts @ table, axis=1), 1e-3)) @ counts
        diagonal = (design.multiply(design).sum(0) + RIDGE)[:, None]
        residual = design.T @ (targets - design @ table) + RIDGE * (prior - table)
        direction = residual / diagonal
        size = (residual * direction).sum(0)
        for _ in range(5):
            moved = design.T @ (design @ direction) + RIDGE * direction
            step = size / (direction * moved).sum(0)
            table, residual = table + step * direction, residual - step * moved
            size, previous = (residual * residual / diagonal).sum(0), size
            direction = residual / diagonal + size / previous * direction
    return table


def rarity(counts: np.ndarray, total: float) -> np.ndarray:
    """Return a starting length for each piece: near 0 for "the", and 1 for the rarest."""
    return (np.log(total / (counts + 3)) / np.log(total / 3)).astype(np.float32)[:, None] ** 1.5


def whitened(table: np.ndarray) -> np.ndarray:
    """Spread the rows' directions evenly, and keep their lengths.

    As fitted, Chinese characters crowd into a few directions, and sums cannot tell them apart.
    """
    directions = unit(table) - unit(table).mean(0)
    variances, axes = np.linalg.eigh(np.cov(directions.T))
    spread = unit(directions @ (axes / np.sqrt(variances)) @ axes.T)
    return (spread * np.linalg.norm(table, axis=1, keepdims=True)).astype(np.float32)


def english(teacher: Teacher, corpora: Path) -> dict[str, np.ndarray]:
    tokenizer = Tokenizer.from_str(json.dumps(teacher.spec))
    n_pieces = tokenizer.get_vocab_size()
    groups = [prose(corpora, tokenizer), *requests(corpora).values()]
    vectors = [teacher.embed(texts) for texts in groups]
    targets = np.concatenate(vectors)
    # Half of the weight goes to how requests differ, which is what the table is asked about.
    axes = main_axes(np.cov(targets[::3].T) + np.mean([np.cov(v.T) for v in vectors[1:]], 0))
    texts = [text for group in groups for text in group]
    counts = bags([tokenizer.encode(t, add_special_tokens=False).ids for t in texts], n_pieces)
    alone = teacher.embed(list(range(n_pieces)))
    prior = unit((alone - alone.mean(0)) @ axes) * rarity((counts > 0).sum(0), len(texts))
    table = fit(counts, unit((targets - targets.mean(0)) @ axes), prior)
    table[tokenizer.token_to_id("[UNK]")] = 0
    pieces = map(tokenizer.id_to_token, range(n_pieces))
    return {p: row for p, row in zip(pieces, table, strict=True) if KEPT_PIECE.fullmatch(p)}


def chinese(teacher: Teacher, corpora: Path) -> dict[str, np.ndarray]:
    """Return a vector for each character. Its Simplified and Traditional forms share one."""
    known = [piece for piece, _ in teacher.spec["model"]["vocab"] if HAN_WORD.fullmatch(piece)]
    characters = sorted(set("".join(known)))
    usual = texts_of(*Segmenter.default().characters.fold(characters))
    folding = str.maketrans(dict(zip(characters, usual, strict=True)))
    places = {character: i for i, character in enumerate(dict.fromkeys(usual))}
    words = [*dict.fromkeys(word.translate(folding) for word in known if len(word) > 1)]
    asked, clauses = chinese_requests(corpora), chinese_prose(corpora)
    alone, *vectors = (teacher.embed(texts) for texts in ([*places], words, asked, clauses))
    targets = np.concatenate(vectors)
    axes = main_axes(np.cov(targets.T) + np.cov(vectors[1].T))
    texts = [text.translate(folding) for text in (*words, *asked, *clauses)]
    counts = bags([[places[c] for c in text if c in places] for text in texts], len(places))
    prior = unit((alone - alone.mean(0)) @ axes) * rarity((counts > 0).sum(0), len(texts))
    table = whitened(fit(counts, unit((targets - targets.mean(0)) @ axes), prior))
    return {character: table[places[own]] for character, own in zip(characters, usual, strict=True)}


def distil(corpora: Path, output: Path, cache: Path = Path("training/vectors-cache")) -> None:
    """Write the vectors to OUTPUT, from the prepared corpora."""
    cache.mkdir(parents=True, exist_ok=True)
    teacher = Teacher(ENGLISH, cache)
    vectors = english(teacher, corpora) | chinese(
        Teacher(MULTILINGUAL, cache, quantize=True), corpora
    )
    vectors = {piece: vectors[piece] for piece in without_contacts(vectors)}
    spec = teacher.spec | {"added_tokens": [], "post_processor": None}
    spec["model"]["vocab"] = {piece: i for i, piece in enumerate(vectors)}
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "tokenizer.json").write_text(json.dumps(spec))
        subwords = SubwordModel.from_file(Path(folder) / "tokenizer.json")
    table = np.stack(list(vectors.values()))
    table = unit(table) * np.linalg.norm(table, axis=1, keepdims=True) ** LENGTH_POWER
    StaticVectors.quantize(subwords, table).to_disk(output, compress=True)


if __name__ == "__main__":
    typer.run(distil)
