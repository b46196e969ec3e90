"""tiktoken's ranks, Tekken, CLIP, names of models, and the files beside a vocabulary."""

import base64
import gzip
import hashlib
import json
import random
import threading
import unicodedata
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from spacy_nlpext import DataError, SubwordModel
from spacy_nlpext.core.errors import ModelError, NlpextWarning
from spacy_nlpext.subwords.formats import known, ranks, sources
from spacy_nlpext.subwords.patterns import published
from tests.subwords.samples import CORPUS, assert_same, generated, train_bytes

tiktoken = pytest.importorskip("tiktoken")
tokenizers = pytest.importorskip("tokenizers")

TEXTS = generated(600) + CORPUS[:8] + ["1234567 owls \n ", "研究生命的起源研究生在图书馆里" * 3]
CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)


@pytest.fixture(scope="module")
def pieces():
    return SubwordModel.train(TEXTS + CORPUS, 900, split="gpt4", exact_size=False).piece_bytes


def encoding(pieces, pattern, specials=None):
    numbered = {piece: i for i, piece in enumerate(pieces)}
    return tiktoken.Encoding(
        "test", pat_str=pattern, mergeable_ranks=numbered, special_tokens=specials or {}
    )


def write_ranks(path, pieces):
    path.write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(p), i) for i, p in enumerate(pieces)))
    return path


def check(model, encode, **options):
    for _ in ("cold", "cached"):
        assert_same(TEXTS, model.encode_many(TEXTS, **options), list(map(encode, TEXTS)))


def test_whole_words_are_told_apart_by_every_byte(tmp_path):
    # No merges make these, so only a look-up of the whole word finds them.
    words = [unit * n for unit in ("a", "\0", "é") for n in range(3, 17, 2)] + ["a" * 12 + "b"]
    pieces = [bytes([byte]) for byte in range(256)] + [word.encode() for word in words]
    model = SubwordModel.from_file(write_ranks(tmp_path / "ranks", pieces), pattern=CL100K)
    texts = [unit * n + end for unit in ("a", "\0", "é") for n in range(18) for end in ("", "b")]
    assert model.encode_many(texts) == list(map(encoding(pieces, CL100K).encode_ordinary, texts))


@pytest.mark.parametrize(
    "pattern", [CL100K, published.O200K, published.QWEN3_5, r"\pL+|[^\pL\s]{1,2}+|\s$"]
)
def test_ranks_give_tiktokens_ids(pattern, pieces, tmp_path):
    specials = {"<|end|>": len(pieces) + 3}
    peer = encoding(pieces, pattern, specials)
    path = write_ranks(tmp_path / "tokenizer.model", pieces)
    model = SubwordModel.from_file(path, pattern=pattern, special_tokens=specials)
    check(model, peer.encode_ordinary)
    text = "a <|end|> b"
    assert model.encode(text) == peer.encode_ordinary(text)
    ids = model.encode(text, allow_special=True)
    assert ids == peer.encode(text, allowed_special="all")
    assert model.decode(ids) == peer.decode(ids)

    model.to_tokenizer_json(tmp_path / "exported.json")
    exported = tokenizers.Tokenizer.from_file(str(tmp_path / "exported.json"))
    check(SubwordModel.from_bytes(model.to_bytes()), lambda text: exported.encode(text).ids)
    assert exported.encode(text).ids == ids


def test_ranks_in_any_order_and_pieces_that_no_merge_makes(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("ab中", k=rng.randint(1, 30))) for _ in range(500)]
    for _ in range(10):
        spelt = {"".join(rng.choices("ab中", k=rng.randint(2, 5))).encode() for _ in range(60)}
        pieces = [*(bytes([b]) for b in range(256)), b"\xe4\xb8", "中".encode(), *sorted(spelt)]
        rng.shuffle(pieces)
        model = SubwordModel.from_file(write_ranks(tmp_path / "a", pieces), pattern=r"\S+")
        assert model.encode_many(words) == list(map(encoding(pieces, r"\S+").encode, words))


@pytest.fixture
def famous(pieces, monkeypatch):
    """Make the test's vocabulary a known one."""
    specials = {"<|bos|>": len(pieces), "<|pad|>": len(pieces) + 1}
    entry = known.KnownVocabulary(
        len(pieces) - 1, pieces[-1], published.CL100K, specials.copy, False, "<|bos|>", "<|pad|>"
    )
    monkeypatch.setattr(ranks, "VOCABULARIES", [entry])
    return entry


def test_known_ranks_need_no_settings(famous, pieces, tmp_path):
    path = write_ranks(tmp_path / "tokenizer.model", pieces)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    model, peer = SubwordModel.from_file(tmp_path), encoding(pieces, CL100K)
    check(model, lambda text: [len(pieces), *peer.encode_ordinary(text)], add_special=True)
    assert model.vocab[model.pad_id] == "<|pad|>"
    with pytest.raises(DataError, match="pat_str as pattern="):
        SubwordModel.from_file(write_ranks(path, pieces[:-1]))


def test_encoding_is_fetched_once_and_checked(famous, pieces, tmp_path, monkeypatch):
    served = write_ranks(tmp_path / "tiny_base.tiktoken", pieces)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(sources, "ENCODINGS_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(known.ENCODINGS, "tiny_base", ("tiny_base", famous))
    try:
        monkeypatch.setitem(known.CHECKSUMS, "tiny_base", "0")
        with pytest.raises(ModelError, match="wrong checksum"):
            SubwordModel.from_file("tiny_base")
        known.CHECKSUMS["tiny_base"] = hashlib.sha256(served.read_bytes()).hexdigest()
        SubwordModel.from_file("tiny_base")
        served.unlink()
        check(SubwordModel.from_file("tiny_base"), encoding(pieces, CL100K).encode_ordinary)
    finally:
        server.shutdown()
        server.server_close()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["p50k_edit", "cl100k_base", "o200k_harmony"])
def test_openais_encodings(name):
    if not sources.cached_encoding(known.ENCODINGS[name][0]).is_file():
        pytest.skip(f"needs {name} in tiktoken's cache: see TIKTOKEN_CACHE_DIR")
    model, peer = SubwordModel.from_file(name), tiktoken.get_encoding(name)
    check(model, peer.encode_ordinary)
    text = " ".join(sorted(peer.special_tokens_set))
    assert model.encode(text, allow_special=True) == peer.encode(text, allowed_special="all")


def test_special_tokens_fill_their_makers_ranges():
    counts = [len(set(entry.special_tokens().values())) for entry in known.VOCABULARIES]
    assert counts == [1, 1, 5, 256, 208, 2, 2048, 33]


def test_name_on_the_hub(hub_file):
    path = hub_file("google-bert/bert-base-uncased", "tokenizer.json")
    model = SubwordModel.from_file("google-bert/bert-base-uncased", revision=path.parent.name)
    assert (
        model.encode("Owls hunt")
        == tokenizers.Tokenizer.from_file(str(path)).encode("Owls hunt").ids[1:-1]
    )
    assert path.parent.name in model.notices[0].url


@pytest.mark.parametrize("listed", [False, True])
def test_tekken(listed, pieces, tmp_path):
    pattern = published.O200K.replace("{1,3}", "")
    document = {
        "config": {"pattern": pattern, "default_vocab_size": 800, "default_num_special_tokens": 30},
        "vocab": [
            {"rank": i, "token_bytes": base64.b64encode(p).decode()} for i, p in enumerate(pieces)
        ],
    }
    if listed:
        document["special_tokens"] = [
            {"rank": 1, "token_str": "<s>"},
            {"rank": 3, "token_str": "[X]"},
        ]
    (tmp_path / "tekken.json").write_text(json.dumps(document))
    model, peer = SubwordModel.from_file(tmp_path), encoding(pieces[:770], pattern)
    check(model, lambda text: [1, *(30 + i for i in peer.encode(text))], add_special=True)
    assert model.encode("[X]" if listed else "[INST]", allow_special=True) == [3]
    assert (len(model), model.vocab[29]) == (800, "<SPECIAL_29>")


def test_qwens_vocabulary_and_merges(tmp_path):
    peer = train_bytes([published.QWEN2], tokenizers.normalizers.NFC())
    peer.model.save(str(tmp_path))
    with pytest.raises(DataError, match="GPT-2's pattern never gives"):
        SubwordModel.from_file(tmp_path)
    composed = unicodedata.normalize("NFC", CORPUS[7])
    given = SubwordModel.from_file(tmp_path, pattern=published.QWEN2)
    assert given.encode(composed) == peer.encode(composed).ids
    config = tmp_path / "tokenizer_config.json"
    config.write_text('{"tokenizer_class": "Qwen2Tokenizer"}')
    check(SubwordModel.from_file(tmp_path), lambda text: peer.encode(text).ids)
    config.write_text('{"tokenizer_class": "NovelTokenizerFast"}')
    with pytest.raises(DataError, match="how NovelTokenizer splits"):
        SubwordModel.from_file(tmp_path)


def test_clip_in_each_of_its_forms(tmp_path):
    transformers = pytest.importorskip("transformers")
    merges = [("t", "h"), ("th", "e</w>"), ("o", "w"), ("ow", "l"), ("'", "s</w>"), ("Ã", "©</w>")]
    lines = "".join(f"{left} {right}\n" for left, right in merges)
    original = tmp_path / "bpe_simple_vocab_16e6.txt.gz"
    original.write_bytes(
        gzip.compress(f'"bpe_simple_vocab_16e6.txt#version: 0.2\n{lines}'.encode())
    )
    model = SubwordModel.from_file(original)
    ids = {piece: i for i, piece in enumerate(model.vocab)}
    assert (ids["!"], ids["!</w>"], ids["th"]) == (0, 256, 512)
    assert model.encode("The owl\u2019s \ufb01n\uff01") == model.encode("the owl's fin!")
    assert model.decode(model.encode("The  OWL's café")) == "the owl 's café"

    peer = transformers.CLIPTokenizer(ids, merges)
    peer.save_pretrained(tmp_path / "saved")
    (tmp_path / "vocab.json").write_text(json.dumps(ids))
    (tmp_path / "merges.txt").write_text(f"#version: 0.2\n{lines}", "utf-8")
    for folder in (tmp_path, tmp_path / "saved"):
        check(SubwordModel.from_file(folder), peer.encode, add_special=True)


@pytest.mark.parametrize("pad", ["<|end|>", {"content": "<|end|>"}, "<|new|>"])
def test_padding_is_as_configured(pad, tmp_path):
    peer = train_bytes([published.GPT2], vocab_size=300)
    peer.add_special_tokens(["<pad>", "<|end|>"])
    peer.save(str(tmp_path / "tokenizer.json"))
    config = {"pad_token": pad, "padding_side": "left", "truncation_side": "left"}
    config["added_tokens_decoder"] = {"302": {"content": "<|new|>", "special": True}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    model = SubwordModel.from_bytes(SubwordModel.from_file(tmp_path).to_bytes())
    a, b, c = map(peer.token_to_id, "123")
    expected = [[302 if pad == "<|new|>" else 301, a], [b, c]]
    assert model.batch(["1", "923"], max_length=2).input_ids.tolist() == expected


def test_missing_padding_token_is_named(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n")
    (tmp_path / "special_tokens_map.json").write_text('{"pad_token": "[NONE]"}')
    with pytest.warns(NlpextWarning, match=r"pad_token '\[NONE\]'"):
        assert SubwordModel.from_file(tmp_path).pad_id is None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tiktoken", b"IQ== 0\n" * 5 + b"IQ== x\n", r"a\.tiktoken:6: expected a piece in base64"),
        ("a.tiktoken", b"IQ== 0\n", "no piece for the byte 0x00"),
        ("tokenizer.model", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("tokenizer.json", b"\n<!DOCTYPE html>", "a web page"),
        ("model.gguf", b"GGUF\3\0\0\0", "a GGUF model"),
        ("model.bin", b"\x80\2\0\0", "neither text nor a SentencePiece model"),
        ("tokenizer_config.json", b'{"pad_token": "x"}', "not a tokenizer.json, a tekken"),
    ],
)
def test_errors_name_the_true_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=message):
        SubwordModel.from_file(tmp_path / name, pattern=".")
