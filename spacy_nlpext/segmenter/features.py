"""The CRF's feature templates, and their hashed keys.

`feature_columns` writes a few columns of bit fields, with a value for each character. A template
joins up to four fields, each from some distance away, and hashes them into a feature's key.
"""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import choose
from .characters import DIGIT, LETTER, SPACE
from .lattice import END, ENTRY, START, cheapest_paths
from .lexicon import WORD_FEATURE_BITS

#: How far a template may look. Whitespace reads as the text's edge does: as zeros.
MAX_DISTANCE = 2
#: Texts are padded by this much, so that the loops over them run on whole SIMD vectors.
PADDING = 8

# The character; the known words of one to four characters that start with it; the longest that
# begins with it, ends with it and spans it; its word on the likeliest path, by the corpus and by
# the word list alone.
_COLUMNS = ["char", "w1", "w2", "w3", "w4", "begins", "ends", "spans", "path", "listed"]
_CHAR, _W1, _, _, _, _BEGINS, _ENDS, _SPANS, _PATH, _LISTED = range(len(_COLUMNS))
_N_COLUMNS = len(_COLUMNS)

# Each field's lowest bit and number of bits. A word's `shape` is its length, and the character's
# place in it; `repeats` says whether a character equals the one or two before it.
_WORD_FIELDS = WORD_FEATURE_BITS | {"shape": (24, 8), "length": (28, 4)}
_FIELDS = _WORD_FIELDS | {"self": (0, 28), "kind": (24, 4), "repeats": (28, 2)}

TEMPLATES = [
    "char[-1].self",
    "char[0].self",
    "char[1].self",
    "char[-2].self char[-1].self",
    "char[-1].self char[0].self",
    "char[0].self char[1].self",
    "char[1].self char[2].self",
    "char[-1].self char[1].self",
    "char[-1].self char[0].self char[1].self",
    "char[-1].kind char[0].kind+repeats char[1].kind+repeats char[2].kind",
    "char[-1].kind char[0].kind",
    "w1[-1].group w1[0].group",
    "w1[0].group w1[1].group",
    "w1[-1].group path[-1].shape path[0].shape",
    "w1[0].group path[-1].shape path[0].shape path[1].shape",
    "w1[1].group path[0].shape path[1].shape",
    "w1[-1].tag w1[0].tag path[0].shape",
    "w1[0].tag w1[1].tag path[0].shape",
    "w2[-1].band+status+group w2[0].band+status",
    "w2[0].band+status+group w2[1].status",
    "w3[-2].status+tag w2[-2].status",
    "w3[-1].status+tag w2[-1].status w2[0].status",
    "w3[0].status+tag w2[0].status",
    "begins[0].length+status+band",
    "ends[0].length+status+band",
    "spans[0].shape+status+tag",
    "path[0].shape+status+band+group",
    "path[0].shape+status+tag",
    "path[-1].shape+tag path[0].shape+tag",
    "path[0].shape+tag char[1].self",
    "path[0].shape+tag char[-1].self",
    "path[-1].shape+tag char[0].self",
    "listed[0].shape+status+band",
    "listed[0].shape+tag+group",
    "listed[0].shape char[0].self",
]

_PARTS = 4
_MAX_LENGTH_FEATURE = 6
_PART = re.compile(r"(\w+)\[(-?\d)\]\.([\w+]+)")
_MULTIPLIERS = np.array(
    [0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 0xC2B2AE3D27D4EB4F, 0xA0761D6478BD642F], np.uint64
)


def compile_templates(templates: Sequence[str]) -> Array:
    """Turn ``"char[-1].self path[0].tag+shape"`` and the like into what `fill_keys` reads.

    The result (int64, templates × 4 × 4) has a column, a distance, a mask and a salt per part.
    """
    table = np.zeros((len(templates), _PARTS, 4), np.int64)
    for row, template in zip(table, templates, strict=True):
        for index, part in enumerate(template.split()):
            match = _PART.fullmatch(part)
            if not match or match[1] not in _COLUMNS or abs(int(match[2])) > MAX_DISTANCE:
                raise ValueError(f"not a part of a feature template: {part!r}")
            fields = [_FIELDS[name] for name in match[3].split("+")]
            mask = sum(((1 << width) - 1) << lowest for lowest, width in fields)
            salt = zlib.crc32(template.encode())
            row[index] = _COLUMNS.index(match[1]), int(match[2]), mask, salt
    return table


@kernel(_nrt=False)
def fill_keys(columns: Array, template: Array, start: int, keys: Array) -> None:
    """Write one template's key (uint32) for each character from `start` on."""
    a = columns[template[0, 0], MAX_DISTANCE + start + template[0, 1] :]
    b = columns[template[1, 0], MAX_DISTANCE + start + template[1, 1] :]
    c = columns[template[2, 0], MAX_DISTANCE + start + template[2, 1] :]
    d = columns[template[3, 0], MAX_DISTANCE + start + template[3, 1] :]
    mask_a, mask_b = np.uint64(template[0, 2]), np.uint64(template[1, 2])
    mask_c, mask_d = np.uint64(template[2, 2]), np.uint64(template[3, 2])
    salt = np.uint64(template[0, 3])
    # Most templates have one part or two, and the multiplications are what takes the time.
    if not mask_b:
        for i in range(len(keys)):
            keys[i] = ((a[i] & mask_a) * _MULTIPLIERS[0] >> np.uint64(32)) + salt
    elif not mask_c:
        for i in range(len(keys)):
            mixed = (a[i] & mask_a) * _MULTIPLIERS[0] + (b[i] & mask_b) * _MULTIPLIERS[1]
            keys[i] = (mixed >> np.uint64(32)) + salt
    else:
        for i in range(len(keys)):
            mixed = (a[i] & mask_a) * _MULTIPLIERS[0] + (b[i] & mask_b) * _MULTIPLIERS[1]
            mixed += (c[i] & mask_c) * _MULTIPLIERS[2] + (d[i] & mask_d) * _MULTIPLIERS[3]
            keys[i] = (mixed >> np.uint64(32)) + salt


@kernel
def feature_columns(
    folded: Array, kinds: Array, edges: Array, word_features: Array, costs: Array
) -> Array:
    """Return the columns (uint32) of a text, which starts at `MAX_DISTANCE`, with zeros around it.

    `word_features` and `costs` are those of a `Lexicon`, and `edges` is the text's lattice.
    """
    n = len(folded)
    columns = np.zeros((_N_COLUMNS, n + 2 * MAX_DISTANCE + PADDING), np.uint32)
    for i in range(n):
        kind = kinds[i]
        if kind != SPACE:
            point = 0 if kind in (DIGIT, LETTER) else folded[i]
            repeats = (i > 0 and folded[i - 1] == point) + 2 * (i > 1 and folded[i - 2] == point)
            columns[_CHAR, MAX_DISTANCE + i] = point | (kind + 1) << 24 | repeats << 28

    for edge in range(len(edges)):
        start, end = MAX_DISTANCE + edges[edge, START], MAX_DISTANCE + edges[edge, END]
        first, last = np.uint64(start), np.uint64(end - 1)
        length, word = end - start, word_features[np.uint64(edges[edge, ENTRY])]
        # A longer word lands in the next column, _BEGINS, which is written over just below.
        columns[np.uint64(_W1 + min(length, 5) - 1), first] = word
        # The length is in the top bits, so the greatest value is that of the longest word.
        word = choose(length > 1, word | min(length, _MAX_LENGTH_FEATURE) << 28, 0)
        columns[_BEGINS, first] = word
        columns[_ENDS, last] = max(columns[_ENDS, last], word)
        for i in range(start + 1, end - 1):
            columns[_SPANS, i] = max(
                columns[_SPANS, i], word | min(i - start, _MAX_LENGTH_FEATURE) << 24
            )

    # The two paths go side by side, since each step of one waits for the step before it.
    last_edges = cheapest_paths(edges, (costs[0], costs[1]), n)[1]
    by_corpus = by_list = (n, n)
    for i in range(n - 1, -1, -1):
        by_corpus, first_word = _step_back(edges, last_edges, 0, word_features, by_corpus, i)
        by_list, second_word = _step_back(edges, last_edges, 1, word_features, by_list, i)
        columns[_PATH, np.uint64(MAX_DISTANCE + i)] = first_word * (kinds[i] != SPACE)
        columns[_LISTED, np.uint64(MAX_DISTANCE + i)] = second_word * (kinds[i] != SPACE)
    return columns


@kernel(_nrt=False, forceinline=True)
def _step_back(
    edges: Array, last_edges: Array, path: int, word_features: Array, span: tuple[int, int], i: int
) -> tuple[tuple[int, int], int]:
    """Return the span and features of a path's word at character `i`, given the span at i + 1."""
    end = choose(i < span[0], span[0], span[1])
    last = np.uint64(last_edges[np.uint64(end), path])
    start = int(np.int64(edges[last, START]))
    place = choose(i == end - 1, _MAX_LENGTH_FEATURE + 1, min(i - start, _MAX_LENGTH_FEATURE))
    shape = min(end - start, _MAX_LENGTH_FEATURE) << 28 | place << 24
    return (start, end), word_features[np.uint64(edges[last, ENTRY])] | shape
