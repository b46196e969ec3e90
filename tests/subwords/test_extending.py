"""Adding a new domain's pieces to a vocabulary."""

from collections import Counter
from itertools import pairwise

import pytest

from spacy_nlpext import NlpextError, SubwordModel
from spacy_nlpext.core.errors import NlpextWarning
from tests.subwords.samples import CORPUS, assert_same, generated

DOMAIN = [
    "Pembrolizumab and nivolumab treat melanoma; ipilimumab treats metastatic melanoma.",
    "Metastatic carcinoma was treated with pembrolizumab, 鼹鼠 and nivolumab 鼹鼠.",
] * 4
UNSEEN = "nivolumab or pembrolizumab for melanoma 鼹鼠"


def test_ids_stay_and_the_domain_gets_shorter(model):
    extended = model.extend(DOMAIN, 40)
    assert len(extended) == len(model) + 40 == len(set(extended.vocab))
    assert extended.vocab[: len(model)] == model.vocab
    assert extended.special_ids == model.special_ids
    ids = extended.encode(UNSEEN)
    assert extended.unk_id not in ids
    assert extended.decode(ids).replace(" ", "") == UNSEEN.replace(" ", "")
    if model.unk_id not in model.encode(UNSEEN):
        assert len(ids) < 0.7 * len(model.encode(UNSEEN))
    for text in CORPUS:
        if max(ids := extended.encode(text)) < len(model):
            assert ids == model.encode(text)


def test_merges_go_on_by_frequency(trained):
    model = trained["bpe"]
    extended = model.extend(DOMAIN, 30)
    words = [model.pieces(word) for word in ["Pembrolizumab", " nivolumab", " melanoma"]]
    first = model.extend(["Pembrolizumab nivolumab melanoma"] * 2, 1).merges[-1]
    counts = Counter(pair for word in words for pair in pairwise(word))
    assert counts[first] == max(counts.values())
    assert extended.merges[: len(model.merges)] == model.merges


def test_export_gives_the_same_ids_after_added_tokens(model, tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    path = str(tmp_path / "tokenizer.json")
    model.to_tokenizer_json(path)
    peer = tokenizers.Tokenizer.from_file(path)
    peer.add_special_tokens(["<|late|>"])
    peer.save(path)
    extended = SubwordModel.from_file(path).extend(DOMAIN, 40)
    extended.to_tokenizer_json(path)
    texts = [*DOMAIN[:2], "a<|late|>b", *generated(200)]
    expected = [row.ids for row in tokenizers.Tokenizer.from_file(path).encode_batch(texts)]
    stored = SubwordModel.from_bytes(extended.to_bytes())
    assert_same(texts, stored.encode_many(texts, allow_special=True, add_special=True), expected)
    assert extended.piece_to_id("<|late|>") == len(model)


def test_too_little_text(trained):
    with pytest.warns(NlpextWarning, match="of the 5,000 new pieces"):
        trained["bpe"].extend(DOMAIN, 5000)
    with pytest.raises(NlpextError, match="no text"):
        trained["bpe"].extend([""])
