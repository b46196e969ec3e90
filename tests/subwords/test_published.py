"""Published vocabularies give their own library's ids."""

from itertools import islice

import pytest

from spacy_nlpext import SubwordModel
from spacy_nlpext.formats.files import read_lines
from tests.subwords.samples import CORPUS, assert_same, generated

pytestmark = pytest.mark.slow

tokenizers = pytest.importorskip("tokenizers")

GPT2, ROBERTA = "openai-community/gpt2", "FacebookAI/roberta-base"
CASED, UNCASED = "google-bert/bert-base-cased", "google-bert/bert-base-uncased"
T5, XLMR = "google-t5/t5-small", "FacebookAI/xlm-roberta-base"
SPECIALS = ["<|endoftext|>", "<s>", "</s>", "<mask>", "[MASK]", "[CLS]", "<extra_id_1>", "<unk>"]


@pytest.fixture(scope="module")
def real_text(corpus):
    """Every fifth line of the test novels, and Chinese news."""
    chinese = islice(read_lines(corpus("sighan2005/pku_test_gold.utf8.gz")), 300)
    novels = islice(read_lines(corpus("eltec_eng/test.txt.xz")), 0, None, 5)
    return [*novels, *(line.replace(" ", "") for line in chinese)]


@pytest.fixture(scope="module", params=[GPT2, ROBERTA, CASED, UNCASED, T5, XLMR])
def pair(request, hub_file):
    path = hub_file(request.param, "tokenizer.json")
    return SubwordModel.from_file(path), tokenizers.Tokenizer.from_file(str(path))


def their_ids(peer, texts, add_special=False):
    return [row.ids for row in peer.encode_batch_fast(texts, add_special_tokens=add_special)]


def test_ids_of_real_text(pair, real_text):
    model, peer = pair
    assert_same(real_text, model.encode_many(real_text), their_ids(peer, real_text))


def test_ids_of_generated_unicode(pair):
    model, peer = pair
    texts = generated(3000)
    expected = their_ids(peer, texts)
    assert_same(texts, model.encode_many(texts), expected)
    assert_same(texts, map(model.encode, texts), expected)  # now from the cache


def test_special_tokens_and_decoding(pair):
    model, peer = pair
    texts = generated(500, 1, SPECIALS)
    ids = model.encode_many(texts, add_special=True, allow_special=True)
    assert_same(texts, ids, their_ids(peer, texts, add_special=True))
    for skip in (False, True):
        assert_same(texts, model.decode_many(ids, skip), peer.decode_batch(ids, skip))


def test_text_never_gives_a_special_token_by_default(pair):
    model, _ = pair
    ids = model.encode(" ".join(SPECIALS) + "".join(SPECIALS))
    assert set(ids) & set(model.special_ids) <= {model.unk_id}


def test_offsets(pair):
    model, peer = pair
    for text in CORPUS[:4]:
        theirs = peer.encode(text, add_special_tokens=False)
        for piece, ours, expected in zip(
            theirs.tokens, model.offsets(text), theirs.offsets, strict=True
        ):
            # A lone marker stands for no character here, and for the next one there.
            assert ours == ((expected[0],) * 2 if piece == "▁" else expected)


def test_padded_pairs(pair):
    model, peer = pair
    firsts, seconds = generated(60, 2), generated(60, 3)
    peer.enable_truncation(13)
    peer.enable_padding(pad_id=model.pad_id or 0)
    theirs = peer.encode_batch(list(zip(firsts, seconds, strict=True)))
    peer.no_truncation(), peer.no_padding()
    batch = model.batch(firsts, seconds, add_special=True, max_length=13)
    assert batch.input_ids.tolist() == [row.ids for row in theirs]
    assert batch.attention_mask.tolist() == [row.attention_mask for row in theirs]
    assert batch.token_type_ids.tolist() == [row.type_ids for row in theirs]


@pytest.mark.parametrize(
    ("repository", "names"),
    [
        (GPT2, ["vocab.json", "merges.txt"]),
        (ROBERTA, ["merges.txt", "vocab.json"]),
        (CASED, ["vocab.txt"]),
        (UNCASED, ["vocab.txt"]),
    ],
)
def test_plain_files_need_no_config(repository, names, hub_file, tmp_path):
    for name in names:
        (tmp_path / name).write_bytes(hub_file(repository, name).read_bytes())
    peer = tokenizers.Tokenizer.from_file(str(hub_file(repository, "tokenizer.json")))
    texts = generated(500, 4, SPECIALS)
    ids = SubwordModel.from_file(tmp_path / names[0]).encode_many(
        texts, add_special=True, allow_special=True
    )
    assert_same(texts, ids, their_ids(peer, texts, add_special=True))


@pytest.fixture(scope="module", params=[(T5, "spiece.model"), (XLMR, "sentencepiece.bpe.model")])
def sentencepiece_pair(request, hub_file):
    sentencepiece = pytest.importorskip("sentencepiece")
    path = hub_file(*request.param)
    return SubwordModel.from_file(path), sentencepiece.SentencePieceProcessor(str(path))


def test_sentencepiece_on_generated_unicode(sentencepiece_pair):
    model, peer = sentencepiece_pair
    texts = generated(3000, 5, SPECIALS)
    assert_same(texts, model.encode_many(texts), peer.encode(texts, num_threads=1))


def test_sentencepiece_on_real_text(sentencepiece_pair, real_text):
    model, peer = sentencepiece_pair
    # In a long text, SentencePiece's rounding depends on all that came before.
    texts = [*real_text, " ..... ".join(real_text)]
    assert_same(texts, model.encode_many(texts), peer.encode(texts, num_threads=1))


def test_special_token_in_users_text(gpt2):
    text = "see <|endoftext|> here"
    assert gpt2.encode(text) == [3826, 1279, 91, 437, 1659, 5239, 91, 29, 994]
    assert gpt2.encode(text, allow_special=True) == [3826, 220, 50256, 994]


def test_character_split_across_pieces(gpt2):
    stream = gpt2.decode_stream()
    assert [stream.step(i) for i in (8582, 99, 231)] == ["", "", "🦉"]
    assert (stream.step(8582), stream.finish()) == ("", "\ufffd")
