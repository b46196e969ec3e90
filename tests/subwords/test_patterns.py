"""Any pattern splits and replaces as it does in tokenizers, compiled or not."""

import json
import random
import warnings
from itertools import pairwise, product

import pytest

from spacy_nlpext import SubwordModel
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.subwords.formats.tokenizer_json import spec_from_json
from spacy_nlpext.subwords.kernels.cells import BOUNDARY, SYMBOL
from spacy_nlpext.subwords.patterns import published, sets
from spacy_nlpext.subwords.patterns.automaton import BETWEEN_WORDS, UNSAFE, compile_pattern
from spacy_nlpext.subwords.program import Program
from tests.subwords.samples import CORPUS, assert_same, generated, train_bytes

tokenizers = pytest.importorskip("tokenizers")
from tokenizers import Regex  # noqa: E402
from tokenizers import normalizers as norm  # noqa: E402
from tokenizers import pre_tokenizers as pre  # noqa: E402

TEXTS = generated(300) + CORPUS[:8]
SHORT = ["".join(chars) for n in range(1, 5) for chars in product("ab 1", repeat=n)]
BEHAVIORS = {
    "Removed": "removed",
    "Isolated": "isolated",
    "Contiguous": "contiguous",
    "MergedWithNext": "merged_with_next",
    "MergedWithPrevious": "merged_with_previous",
}
DEEPSEEK = [
    r"\p{N}{1,3}",
    "[一-龥\u3040-ゟ゠-ヿ]+",
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+"
    "| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
]
BLOOM = " ?[^(\\s|[.,!?…。，、।۔،])]+"
COMPILED = [
    *DEEPSEEK,
    BLOOM,
    r"[\p{Han}]+|[\p{L}&&[^\p{Han}]]+",
    r"(?i)[a-k]+|\d{2}|\w\w",
    r"\P{L}++.|\p{^Lu}{2,}?|\x{1F989}|\u00e9",
    r"[]a-]|\s+$|e\z|(?>s*)\.",
]
BACKTRACKING = [r"\d{1,3}(?=(?:\d{3})*\b)", r"(?=(\d{3})+(?!\d))", r"(.)\1", r"(?<=e) ", r"^.|\s*"]


def words(pattern, behavior, invert, texts):
    step = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}
    return symbols_of(Program([], [step]), texts)


def symbols_of(program, texts):
    cells, bounds = program.cells_of(texts)
    chars = ["\udfff" if point == BOUNDARY else chr(point) for point in (cells & SYMBOL).tolist()]
    parts = ("".join(chars[a:b]).split("\udfff") for a, b in pairwise(bounds))
    return [[word for word in part if word] for part in parts]


def check_split(pattern, behavior, invert, texts):
    peer = pre.Split(Regex(pattern), BEHAVIORS[behavior], invert)
    expected = [[word for word, _ in peer.pre_tokenize_str(text)] for text in texts]
    assert_same([(pattern, t) for t in texts], words(pattern, behavior, invert, texts), expected)


def random_pattern(rng, depth=0):
    def item():
        if depth < 2 and rng.random() < 0.2:
            return f"(?:{random_pattern(rng, depth + 1)})" + rng.choice(["", "?", "+", "{2}", "+?"])
        if rng.random() < 0.1:
            return rng.choice(["(?!a)", r"(?=\s)", "(?!b|$)", "$"])
        atom = rng.choice(["a", "b", " ", r"\d", r"\S", "[ab]", "[^a]", "."])
        return atom + rng.choice(["", "", "", "?", "+", "*", "++", "?+", "*?", "{1,2}", "{1,2}+"])

    return "|".join(
        "".join(item() for _ in range(rng.randint(1, 3))) for _ in range(rng.randint(1, 3))
    )


@pytest.mark.parametrize("pattern", COMPILED)
def test_compiled_patterns(pattern):
    compile_pattern(pattern)
    check_split(pattern, "Isolated", False, TEXTS)


@pytest.mark.parametrize("pattern", BACKTRACKING)
def test_other_patterns_run_with_a_warning(pattern):
    with pytest.warns(NlpextWarning, match="much slower"):
        check_split(pattern, "Isolated", False, [*CORPUS[:8], "1234567 x 1000", *SHORT])


@pytest.mark.filterwarnings("ignore:the pattern")
def test_random_patterns_with_every_behavior():
    rng = random.Random(0)
    for behavior, invert, _ in product(BEHAVIORS, (False, True), range(12)):
        pattern = random_pattern(rng)
        if ("}+" in pattern and not compiles(pattern)) or not is_valid(pattern):
            continue
        check_split(pattern, behavior, invert, SHORT)


def is_valid(pattern):
    try:
        return bool(Regex(pattern))
    except Exception:  # Oniguruma repeats no lookahead
        return False


def compiles(pattern):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        words(pattern, "Isolated", False, [])
    return not caught


def test_cuts_that_are_called_safe_change_no_word():
    rng, n_safe = random.Random(1), 0
    texts = [text for text in SHORT if len(text) < 4]
    for pattern in filter(compiles, (random_pattern(rng) for _ in range(80))):
        automaton = compile_pattern(pattern)
        safety = automaton.cut_safety(drops_gaps=False)
        own = {char: automaton.classes_in(sets.of(char))[0] for char in "ab 1"}
        alone = dict(zip(texts, words(pattern, "Isolated", False, texts), strict=True))
        pairs = [
            (a, b) for a, b in product(texts, texts) if safety[own[a[-1]], own[b[0]]] != UNSAFE
        ]
        pairs = rng.sample(pairs, min(len(pairs), 300))
        together = words(pattern, "Isolated", False, [a + b for a, b in pairs])
        for (a, b), whole in zip(pairs, together, strict=True):
            left, right = alone[a], alone[b]
            if whole != left + right:
                assert safety[own[a[-1]], own[b[0]]] != BETWEEN_WORDS, (pattern, a, b)
                assert whole == [*left[:-1], left[-1] + right[0], *right[1:]], (pattern, a, b)
        n_safe += len(pairs)
    assert n_safe > 3000


@pytest.mark.filterwarnings("ignore:the pattern")
@pytest.mark.parametrize("pattern", [r"\s+", "[ae]s?", r"(.)\1", "b*", "$"])
def test_replace(pattern):
    step = {"type": "Replace", "pattern": {"Regex": pattern}, "content": "<>"}
    texts = [*CORPUS[:7], *SHORT]
    expected = [[norm.Replace(Regex(pattern), "<>").normalize_str(text)] for text in texts]
    assert_same(texts, symbols_of(Program([step]), texts), expected)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:the pattern")
@pytest.mark.parametrize(
    ("patterns", "normalizer"),
    [
        (DEEPSEEK, None),
        ([BLOOM], None),
        ([published.GPT2], None),
        ([published.O200K], None),
        ([published.QWEN2], norm.NFC()),
        ([published.GPT2], norm.Sequence([norm.NFKC(), norm.Lowercase()])),
        ([published.CL100K], norm.Replace(Regex(r"\s+"), " ")),
        ([published.GPT2], norm.Replace(Regex(r"s\s"), "")),
        ([r" [a-z0-9,© \n]+"], None),
        ([r"\w+ \w+|."], None),
        ([BACKTRACKING[0], published.GPT4], None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_ids_and_offsets_do_not_depend_on_chunks(patterns, normalizer):
    """Long runs without a space are cached in parts, which must not show."""
    chinese = [
        "研究",
        "生命",
        "的",
        "，",
        "。",
        "图书馆",
        "起源",
        "=",
        "e",
        "か",
        "\u3099",
        "\u0338",
    ]
    parts = generated(1500, 7, chinese * 4)
    texts = ["".join(parts[i : i + 5]) for i in range(0, 1500, 5)]
    texts += [text.replace(" ", "") for text in texts] + ["".join(parts).replace(" ", "")]
    peer = train_bytes(patterns, normalizer, texts[:100] + texts[300:400])
    model = SubwordModel(spec_from_json(json.loads(peer.to_str())))
    expected = peer.encode_batch(texts)
    for _ in ("cold", "cached"):
        assert_same(texts, model.encode_many(texts), [row.ids for row in expected])
    if normalizer is None:
        assert_same(texts, map(model.offsets, texts), [row.offsets for row in expected])
