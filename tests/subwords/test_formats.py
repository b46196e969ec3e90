"""SentencePiece models, subword-nmt's codes and plain lists, made here by their own libraries."""

import gzip
import io
import json

import pytest

from spacy_nlpext import DataError, NlpextError, SubwordModel
from spacy_nlpext.core.errors import NlpextWarning
from tests.subwords.samples import CORPUS, assert_same, generated

TEXTS = generated(1000, extra=["<sep>", "ﬁx", "<s>"])
VOCABULARY = "[PAD]\n[UNK]\n[CLS]\n[SEP]\nowl\n##s\nhunt\n!\n"


@pytest.fixture
def train_sentencepiece(tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")

    def train(**settings):
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS + TEXTS[:200]),
            model_prefix=str(tmp_path / "sp"),
            vocab_size=700,
            hard_vocab_limit=False,
            num_threads=1,
            minloglevel=2,
            **settings,
        )
        return tmp_path / "sp.model", sentencepiece.SentencePieceProcessor(
            str(tmp_path / "sp.model")
        )

    return train


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"byte_fallback": True, "remove_extra_whitespaces": False},
        {"add_dummy_prefix": False, "normalization_rule_name": "identity"},
        {"split_by_whitespace": False, "user_defined_symbols": ["<sep>", "ﬁx", "ing"]},
        {"user_defined_symbols": ["<sep>", "\n"], "control_symbols": ["the"]},
    ],
    ids=str,
)
def test_sentencepiece(model_type, settings, train_sentencepiece):
    path, peer = train_sentencepiece(model_type=model_type, **settings)
    model = SubwordModel.from_file(path)
    expected = peer.encode(TEXTS, num_threads=1, add_bos=True, add_eos=True)
    for _ in ("cold", "cached"):
        assert_same(TEXTS, model.encode_many(TEXTS, add_special=True), expected)
    known = [ids for ids in expected if model.unk_id not in ids]
    ours = [text.lstrip(" ") for text in model.decode_many(known, skip_special=True)]
    assert ours == [text.lstrip(" ") for text in peer.decode(known, num_threads=1)]


def test_nbest_scores_are_sentencepieces(train_sentencepiece):
    path, peer = train_sentencepiece()
    model = SubwordModel.from_file(path)
    for text in CORPUS[:3]:
        theirs = [sum(map(peer.get_score, ids)) for ids in peer.nbest_encode(text, nbest_size=20)]
        assert [score for _, score in model.nbest(text, 20)] == pytest.approx(theirs)


def test_sentencepiece_is_told_by_its_content(train_sentencepiece):
    path, peer = train_sentencepiece(model_type="bpe")
    for name in ("tokenizer.json", "spm", "tokenizer.model.v3"):
        path = path.rename(path.with_name(name))
        assert SubwordModel.from_file(path).encode(CORPUS[1]) == peer.encode(CORPUS[1])
    model = SubwordModel.from_file(path.parent)
    extended = model.extend(["pembrolizumab 鼹鼠"] * 2, 12)
    assert len(extended.encode("pembrolizumab")) < len(model.encode("pembrolizumab"))
    assert extended.unk_id not in extended.encode("鼹鼠")


def test_folder_of_a_model_that_renumbers_its_pieces(train_sentencepiece):
    path, _ = train_sentencepiece()
    path.with_name("tokenizer_config.json").write_text('{"tokenizer_class": "XLMRobertaTokenizer"}')
    with pytest.raises(DataError, match="renumbers"):
        SubwordModel.from_file(path.parent)
    assert SubwordModel.from_file(path).unk_id == 0


def test_sentencepiece_refusals(train_sentencepiece):
    path, _ = train_sentencepiece(treat_whitespace_as_suffix=True)
    with pytest.raises(DataError, match="treat_whitespace_as_suffix is not supported"):
        SubwordModel.from_file(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(DataError, match="cut short"):
        SubwordModel.from_file(path)


@pytest.mark.parametrize("version", ["0.1", "0.2"])
def test_subword_nmt_codes(version, tmp_path):
    learning = pytest.importorskip("subword_nmt.learn_bpe")
    from subword_nmt.apply_bpe import BPE

    codes = io.StringIO()
    learning.learn_bpe(io.StringIO("\n".join(CORPUS)), codes, 150)
    if version == "0.1":
        codes = io.StringIO("e </w>\nt h\nth e</w>\ns </w>\no w\now l\nowl s</w>\n. .\n")
    (tmp_path / "codes").write_text(codes.getvalue(), "utf-8")
    model, peer = SubwordModel.from_file(tmp_path / "codes"), BPE(codes)
    for text in TEXTS + CORPUS:
        text = text.replace("\n", "").replace("\r", "").replace("</w>", "")
        ours = [piece.removesuffix("</w>") for piece in model.pieces(text) if piece != "</w>"]
        assert ours == [piece.removesuffix("@@") for piece in peer.segment_tokens(text.split(" "))]
    assert model.decode(model.encode("the owls hunt?")) == "the owls hunt?"


@pytest.mark.parametrize(
    ("name", "data", "encoding"),
    [
        ("vocab.txt", VOCABULARY.encode(), "utf-8"),
        ("词 表.txt", ("\ufeff" + VOCABULARY.replace("\n", " \r\n") + "\r\n").encode(), "utf-8"),
        ("vocab.txt.gz", gzip.compress(VOCABULARY.strip().encode()), "utf-8"),
        ("vocab.txt", VOCABULARY.encode("utf-16"), "utf-16"),
    ],
)
def test_vocabulary_as_people_save_it(name, data, encoding, tmp_path):
    (tmp_path / name).write_bytes(data)
    model = SubwordModel.from_file(tmp_path / name, encoding=encoding)
    assert model.encode("Owls hunt mice!", add_special=True) == [2, 4, 5, 6, 1, 7, 3]


def test_settings_beside_a_vocabulary(tmp_path):
    (tmp_path / "vocab.txt").write_text(VOCABULARY)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    (tmp_path / "added_tokens.json").write_text(json.dumps({"mice": 8}))
    assert SubwordModel.from_file(tmp_path).encode("Owls hunt mice") == [1, 6, 8]
    assert SubwordModel.from_file(tmp_path, lowercase=True).encode("Owls MICE") == [4, 5, 8]


def test_blank_line_keeps_its_id_with_a_warning(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n\nowl\n")
    with pytest.warns(NlpextWarning, match="vocab.txt:2"):
        assert SubwordModel.from_file(tmp_path).encode("owl") == [2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("codes", "#version: 0.2\na b</w>\na b c\n", "codes:3: a merge is two pieces"),
        ("merges.txt", "#version: 0.2\nĠ t\n", "vocab.json beside"),
        ("words.txt", "owl\nhunt\n", r"no line \[UNK\]"),
        ("empty.txt", "", r"no line \[UNK\]"),
        ("vocab.json", '{"a": 0}', "not byte-level"),
        ("vocab.json", '{"Ġ": 0}', "merges.txt: cannot read"),
        ("tokenizer.json", "[1]", "not a tokenizer.json"),
        ("tokenizer.json", '{"model": {"type": "BPE"}}', "'vocab' is missing"),
        ("sp.model", "plain text", "not a SentencePiece model"),
    ],
)
def test_bad_files_are_named(name, content, message, tmp_path):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(DataError, match=message):
        SubwordModel.from_file(tmp_path / name)


def test_export_gives_the_same_ids(model, tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    model.to_tokenizer_json(tmp_path / "tokenizer.json")
    peer = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    texts = TEXTS + CORPUS + ["[CLS] <unk>owls"]
    ids = model.encode_many(texts, add_special=True, allow_special=True)
    assert_same(texts, ids, [row.ids for row in peer.encode_batch(texts)])
    assert_same(texts, model.decode_many(ids), peer.decode_batch(ids, False))
    reloaded = SubwordModel.from_file(tmp_path)
    assert reloaded.encode_many(texts, add_special=True, allow_special=True) == ids


def test_export_into_a_folder_and_stray_merges(trained, tmp_path):
    trained["bpe"].to_tokenizer_json(tmp_path)
    assert SubwordModel.from_file(tmp_path / "tokenizer.json").vocab == trained["bpe"].vocab
    with pytest.raises(DataError, match="only with a vocab"):
        SubwordModel.from_file(tmp_path, merges=tmp_path / "merges.txt")


def test_inexact_export_is_refused(tmp_path):
    with pytest.raises(NlpextError, match="cannot describe"):
        SubwordModel.from_pieces(["a</w>"]).to_tokenizer_json(tmp_path / "tokenizer.json")
