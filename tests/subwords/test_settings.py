"""Each setting of tokenizer.json that we take acts as in tokenizers; others are refused."""

import json

import pytest

from spacy_nlpext import DataError, LimitError, SubwordModel
from spacy_nlpext.subwords.patterns import published
from tests.subwords.samples import CORPUS, assert_same, generated

tokenizers = pytest.importorskip("tokenizers")
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, trainers  # noqa: E402
from tokenizers import normalizers as norm  # noqa: E402
from tokenizers import pre_tokenizers as pre  # noqa: E402

TEXTS = generated(600)
BEHAVIORS = ["removed", "isolated", "contiguous", "merged_with_next", "merged_with_previous"]
PATTERNS = [pattern for name, pattern in vars(published).items() if name.isupper()]
BYTES = pre.ByteLevel(add_prefix_space=False, use_regex=False)


def peer_with(normalizer=None, splitters=(), model=None, **training):
    """Train the peer on the test's own texts, so that pieces reach wherever they may."""
    peer = Tokenizer(model or models.BPE(unk_token="<unk>"))
    peer.normalizer, peer.pre_tokenizer = normalizer, pre.Sequence(list(splitters))
    trainer = trainers.BpeTrainer(
        vocab_size=1200, special_tokens=["<unk>"], show_progress=False, **training
    )
    peer.train_from_iterator(TEXTS[:300] + CORPUS[:8], trainer)
    return peer


@pytest.fixture
def load(tmp_path):
    def load(peer, **changes):
        document = json.loads(peer.to_str()) | changes
        (tmp_path / "tokenizer.json").write_text(json.dumps(document))
        return SubwordModel.from_file(tmp_path)

    return load


def check(model, peer, texts=TEXTS):
    expected = [row.ids for row in peer.encode_batch_fast(texts)]
    for _ in ("cold", "cached"):
        assert_same(texts, model.encode_many(texts, allow_special=True), expected)


@pytest.mark.parametrize(
    "normalizer",
    [
        norm.NFC(),
        norm.NFD(),
        norm.NFKC(),
        norm.Sequence([norm.NFKD(), norm.StripAccents(), norm.Lowercase()]),
        norm.BertNormalizer(strip_accents=True, lowercase=False),
        norm.Strip(),
        norm.Sequence([norm.BertNormalizer(), norm.Strip(), norm.Prepend("▁")]),
        norm.Sequence([norm.Prepend("▁"), norm.Replace(" ", "▁")]),
        norm.Replace(Regex(" {2,}"), " "),
        norm.Replace("s ", "!"),
        norm.Replace(" ", ""),
        norm.Replace("the", ""),
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "splitter", [pre.Metaspace(), pre.WhitespaceSplit()], ids=["meta", "space"]
)
def test_normalizers(normalizer, splitter, load):
    peer = peer_with(normalizer, [splitter])
    check(load(peer), peer)


@pytest.mark.parametrize(
    "splitters",
    [
        [],
        [pre.Whitespace()],
        [pre.ByteLevel(False), pre.Digits(), pre.Split(Regex("[0-9][0-9]"), "isolated")],
        [pre.CharDelimiterSplit("t")],
        [pre.Digits(), pre.ByteLevel(add_prefix_space=True)],
        [pre.Digits(individual_digits=True), pre.Metaspace(prepend_scheme="first")],
        [pre.Metaspace(prepend_scheme="never", split=False)],
        *([pre.Punctuation(behavior), pre.Metaspace()] for behavior in BEHAVIORS),
        *([pre.Split(" ", behavior)] for behavior in BEHAVIORS),
        *([pre.Split(Regex(pattern), "isolated"), BYTES] for pattern in PATTERNS),
        [pre.Split(Regex(published.GPT4), "removed", invert=True)],
    ],
    ids=lambda splitters: str(splitters)[:70],
)
def test_splitters(splitters, load):
    peer = peer_with(None, splitters)
    check(load(peer), peer)


@pytest.mark.parametrize(
    ("settings", "training"),
    [
        ({"unk_token": "<unk>", "fuse_unk": True}, {}),
        ({}, {}),
        ({"unk_token": "<unk>", "ignore_merges": True}, {}),
        ({"unk_token": "<unk>"}, {"continuing_subword_prefix": "##"}),
        ({"unk_token": "<unk>"}, {"end_of_word_suffix": "</w>"}),
    ],
    ids=str,
)
def test_bpe_settings(settings, training, load):
    peer = peer_with(None, [pre.Whitespace()], models.BPE(**settings), **training)
    check(load(peer), peer)


UNSPLIT = pre.Metaspace(prepend_scheme="never", split=False)
GPT2 = pre.ByteLevel(add_prefix_space=False)


@pytest.mark.parametrize(
    ("normalizer", "splitters"),
    [
        (None, [pre.Punctuation(), pre.CharDelimiterSplit(" ")]),
        (None, [pre.Punctuation(), UNSPLIT, GPT2]),
        (None, [UNSPLIT, pre.BertPreTokenizer(), GPT2]),
        (None, [UNSPLIT, pre.Punctuation("merged_with_previous"), pre.ByteLevel()]),
        (norm.Replace(Regex(" {2,}"), "▁"), [pre.Split(" ", "merged_with_next")]),
        (norm.Replace(Regex(" {2,}"), "▁"), [GPT2]),
    ],
)
def test_words_that_run_on_past_a_space_or_a_line_end(normalizer, splitters, load):
    marks = {"continuing_subword_prefix": "##"}  # these show wherever a word is cut in two
    peer = peer_with(normalizer, splitters, models.BPE(unk_token="<unk>", **marks), **marks)
    check(load(peer), peer)


def test_llama_style_byte_fallback(load):
    normalizer = norm.Sequence([norm.Prepend("▁"), norm.Replace(" ", "▁")])
    document = json.loads(peer_with(normalizer, [pre.Metaspace()]).to_str())
    vocabulary = document["model"]["vocab"]
    vocabulary |= {f"<0x{byte:02X}>": len(vocabulary) + byte for byte in range(256)}
    document["model"] |= {"byte_fallback": True, "fuse_unk": True}
    peer = Tokenizer.from_str(json.dumps(document | {"pre_tokenizer": None}))
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    peer.decoder = decoders.Sequence([*steps, decoders.Strip(" ", 1, 0)])
    model = load(peer)
    check(model, peer)
    ids = model.encode_many(TEXTS)
    assert_same(TEXTS, model.decode_many(ids), peer.decode_batch(ids))

    peer.add_tokens(["Zofia"])
    model, texts = load(peer), ["I met Zofia today", "Zofia left", "xZofia"]
    check(model, peer, texts)
    assert model.decode_many(model.encode_many(texts)) == texts


@pytest.mark.parametrize("normalizer", [None, norm.BertNormalizer(), norm.Prepend("▁")], ids=str)
def test_added_tokens(normalizer, load):
    peer = peer_with(normalizer, [pre.Metaspace(prepend_scheme="first")])
    peer.add_tokens(["Dog", AddedToken("ing", single_word=True), AddedToken("mice", rstrip=True)])
    peer.add_tokens([AddedToken("owls", normalized=False, lstrip=True), "é中"])
    peer.add_special_tokens(["<x>", "<x>ing"])
    model, texts = load(peer), generated(800, 1, ["<x>", "Dog", "É中"])
    check(model, peer, texts)
    ids = model.encode_many(texts)
    assert_same(texts, model.decode_many(ids), peer.decode_batch(ids, False))
    peer.encode_special_tokens = True
    assert_same(texts, map(model.encode, texts), [row.ids for row in peer.encode_batch(texts)])


def test_offsets_after_added_tokens_and_normalised_characters(load):
    peer = peer_with(norm.Sequence([norm.NFKC(), norm.Lowercase()]), [pre.WhitespaceSplit()])
    peer.add_tokens(["fine", "dog"])
    peer.add_special_tokens(["<x>"])
    model, text = load(peer), "ﬁne <x> e\u0301 ™ DOG the"
    spans = [text[start:end] for start, end in model.offsets(text, allow_special=True)]
    assert [*dict.fromkeys(spans)] == ["ﬁne", "<x>", "e\u0301", "™", "DOG", "the"]


def test_truncation_and_padding_are_defaults_of_batch_alone(load):
    peer = peer_with(None, [pre.Whitespace()])
    peer.enable_truncation(5, direction="left")
    peer.enable_padding(direction="left", pad_id=3, length=7, pad_to_multiple_of=4)
    model = load(peer)
    assert model.batch(TEXTS).input_ids.tolist() == [row.ids for row in peer.encode_batch(TEXTS)]
    assert len(model.encode(CORPUS[0])) > 8


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"normalizer": {"type": "Nmt"}}, "Nmt"),
        ({"normalizer": {"type": "Lowercase", "turkish": True}}, "turkish"),
        (
            {"normalizer": {"type": "Replace", "pattern": {"Regex": "a("}, "content": ""}},
            "not valid",
        ),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "UnicodeScripts"),
        ({"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "[x"}}}, "not valid"),
        ({"decoder": {"type": "CTC"}}, "CTC"),
        ({"post_processor": {"type": "Novel"}}, "Novel"),
        ({"truncation": {"max_length": 9, "stride": 2}}, "stride"),
        ({"model": {"type": "WordLevel", "vocab": {}}}, "WordLevel"),
        ({"model": {"type": "BPE", "vocab": {}, "dropout": 0.1}}, "dropout"),
        ({"model": {"type": "BPE", "vocab": {"a": 0}, "merges": ["a b"]}}, "'b'"),
        ({"model": {"type": "Unigram", "vocab": [["a", 0]], "unk_id": 7}}, "id"),
        ({"decoder": {"type": "WordPiece", "prefix": 1}}, "prefix must be a str"),
        ({"truncation": {"max_length": "9"}}, "max_length"),
        ({"post_processor": {"type": "TemplateProcessing", "single": []}}, "must hold A"),
        ({"surprise": 1}, "surprise"),
        (
            {
                "normalizer": {"type": "NFC"},
                "pre_tokenizer": {
                    "type": "Sequence",
                    "pretokenizers": [
                        {"type": "Whitespace"},
                        {"type": "Metaspace", "prepend_scheme": "first"},
                    ],
                },
            },
            "prepend_scheme",
        ),
    ],
)
def test_other_settings_are_refused_by_name(changes, name, load):
    with pytest.raises(DataError, match=f"tokenizer.json: .*{name}"):
        load(Tokenizer(models.BPE()), **changes)


def test_rules_that_multiply_the_text_are_stopped(load):
    doubling = {"type": "Replace", "pattern": {"String": "a"}, "content": "aa"}
    normalizer = {"type": "Sequence", "normalizers": [doubling] * 60}
    with pytest.raises(LimitError, match="256 times"):
        load(Tokenizer(models.BPE()), normalizer=normalizer).encode("a")
