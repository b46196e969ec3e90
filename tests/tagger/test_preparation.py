import pytest
import spacy

from spacy_nlpext import Segmenter
from spacy_nlpext.tagger import preparation
from spacy_nlpext.tagger.corpus import Treebank


@pytest.mark.parametrize(("limit", "wanted"), [(10, "train"), (50_000, "adapt")])
def test_a_large_chinese_treebank_gets_a_new_segmenter(root, monkeypatch, limit, wanted):
    used = []
    for name in ("train", "adapt"):
        monkeypatch.setattr(Segmenter, name, lambda self, _, name=name: used.append(name) or self)
    monkeypatch.setattr(preparation, "_MAX_ADAPTED_WORDS", limit)
    tokenizer = {"@tokenizers": "spacy-nlpext.Segmenter.v1"}
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
    preparation.prepare(nlp, Treebank(root / "assets/tagger/zh.conllu", "utf-8", True), None, None)
    assert used == [wanted]
