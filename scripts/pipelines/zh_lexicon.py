"""Build the words, static vectors and first character vectors of `zh_nlpext_sm`.

    python -m scripts.pipelines.zh_lexicon FOLDER BUNDLED_FILE

FOLDER holds what `zh_corpus` wrote. A word's vector is the SVD of its positive PMI with its
neighbours, by position, which captures syntax (Levy and Goldberg 2014). Its classes are those of
the bundled segmenter's word list. BUNDLED_FILE gets a shorter lexicon, for the encoders.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, hstack

from spacy_nlpext import Segmenter
from spacy_nlpext.core.arrays import Array, code_points, code_points_many, texts_of
from spacy_nlpext.core.trie import Trie
from spacy_nlpext.layers.encoder import Encoder
from spacy_nlpext.layers.lexicon import CLASS_SIZE, VECTOR_SCALE, Lexicon
from spacy_nlpext.segmenter.lexicon import GROUP, LISTED, TAG

from ..bundle.contacts import without_contacts
from ..bundle.vectors import unit
from .zh_corpus import BERT

MIN_COUNT, N_CONTEXTS, WIDTH = 4, 3000, 96
#: The bundled lexicon has so many vectors, and other words from this frequency band up.
N_BUNDLED, BUNDLED_WIDTH, MIN_BAND = 40_000, 64, 2
BERT_WIDTH, AFFIX_WIDTH = 72, 28


def folding(segmenter: Segmenter) -> Array:
    """Return the code point that stands for each one, up to the last that has a variant."""
    folds = np.append(segmenter.characters.folds, len(segmenter.characters.folds))
    folds[(folds >= ord("0")) & (folds <= ord("9"))] = ord("0")
    return folds.astype(np.uint32)


def truncated_svd(matrix: csr_array | Array, width: int) -> Array:
    """Return the left singular vectors, scaled by the roots of their values (Halko et al. 2011)."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], width + 16), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    reduced = matrix @ basis
    squares, axes = np.linalg.eigh(reduced.T @ reduced)
    return (reduced @ (axes / squares**0.25))[:, ::-1][:, :width]


def word_vectors(rows: Array, tags: Array, n_vectors: int) -> Array:
    """Return unit vectors for the first rows. A rare neighbour is known by its tag."""
    contexts = np.where(np.arange(len(tags)) < N_CONTEXTS, np.arange(len(tags)) + CLASS_SIZE, tags)
    places = np.flatnonzero((rows > 0) & (rows < n_vectors))
    blocks = []
    for step, weight in ((-2, 0.6), (-1, 1), (1, 1), (2, 0.6)):
        pairs = rows[places], contexts[rows.take(places + step, mode="wrap")].astype(np.int32)
        counts = coo_array((np.ones(len(places), np.float32), pairs)).tocsr()
        shares = counts.sum(0) ** 0.75 + 1e-9
        pmi = diags_array(1 / (counts.sum(1) + 1e-9)) @ counts @ diags_array(shares.sum() / shares)
        pmi.data = weight * np.log1p(pmi.data) ** 0.5
        blocks.append(pmi)
    matrix = hstack(blocks, "csr", np.float32)
    matrix = diags_array(1 / np.sqrt((matrix * matrix).sum(1) + 1e-9)) @ matrix
    vectors = unit(truncated_svd(matrix, WIDTH))
    vectors[1:] -= vectors[1:].mean(0)
    return unit(vectors)


def character_vectors(alphabet: str, words: list[str], vectors: Array) -> Array:
    """Join BERT's embedding, and the mean vectors of the words that a character starts and ends."""
    encoder = Encoder.load(BERT, 1, quantize=False)
    table = encoder.network.weights["embeddings.word_embeddings.weight"]
    known = table[[[*encoder.tokenize(character).ids, 0][0] for character in alphabet]]
    parts = [truncated_svd(unit(known - known.mean(0)), BERT_WIDTH)]
    numbers = {character: number for number, character in enumerate(alphabet)}
    for end in (0, -1):
        owners = [numbers[word[end]] for word in words[1 : len(vectors)]]
        sums = np.zeros((len(alphabet), AFFIX_WIDTH))
        np.add.at(sums, owners, vectors[1:, :AFFIX_WIDTH])
        parts.append(sums / (np.bincount(owners, minlength=len(alphabet))[:, None] + 1))
    return np.hstack([part / part[:3000].std() for part in parts]).astype(np.float32)


def abridged(lexicon: Lexicon) -> Lexicon:
    """Return the lexicon to bundle: fewer and shorter vectors, and none of the rarest words."""
    symbols, offsets, rows = lexicon.trie.items()
    is_kept = (np.arange(len(lexicon.classes)) < N_BUNDLED) | (lexicon.classes[:, 2] >= MIN_BAND)
    chosen, lengths = is_kept[rows], np.diff(offsets)
    keys = symbols[chosen.repeat(lengths)], np.append(0, lengths[chosen].cumsum())
    trie = Trie.build(*keys, is_kept.cumsum()[rows[chosen]] - 1)
    vectors = lexicon.vectors[:N_BUNDLED, :BUNDLED_WIDTH] // 2 * 2  # which compresses better
    return Lexicon(lexicon.characters, trie, lexicon.classes[is_kept], vectors)


def main(folder: Path, bundled: Path) -> None:
    segmenter = Segmenter.default()
    folds = folding(segmenter)
    points = code_points((folder / "words.txt").read_text("utf-8").replace("\n", " 。 "))
    text = texts_of(folds.take(points, mode="clip"), np.array([0, len(points)]))[0]
    tokens = text.replace("。 。", "。").split()
    counts = Counter(tokens)
    common = [*without_contacts(w for w, n in counts.most_common() if n >= MIN_COUNT)]
    listed = segmenter.lexicon.trie.strings()
    words = list(dict.fromkeys(["", *common, *sorted(w for w in listed if not w.isascii())]))
    entries = segmenter.lexicon.find(*code_points_many(words))
    bands = np.log1p(entries[:, LISTED])
    classes = np.column_stack([entries[:, TAG], entries[:, GROUP], bands]).astype(np.uint8)
    numbers = {word: number for number, word in enumerate(words)}
    rows = np.array([numbers.get(token, 0) for token in tokens], np.int32)
    vectors = word_vectors(rows, classes[:, 0], len(common) + 1)

    alphabet = " " + "".join(c for c, _ in Counter("".join(words)).most_common())
    ids = np.zeros(0x110000, np.uint16)
    ids[code_points(alphabet)] = np.arange(len(alphabet))
    points, offsets = code_points_many(words[1:])
    trie = Trie.build(ids[points].astype(np.uint32), offsets, np.arange(1, len(words)))
    steps = np.rint(vectors * VECTOR_SCALE * WIDTH**0.5).astype(np.int8)
    lexicon = Lexicon(np.append(ids[folds[:-1]], ids[0]), trie, classes, steps)
    lexicon.to_disk(folder)
    abridged(lexicon).to_disk(bundled, compress=True)
    np.save(folder / "characters.npy", character_vectors(alphabet, words, vectors))
    print(f"{len(tokens)} tokens, {len(words)} words, {len(vectors)} vectors")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
