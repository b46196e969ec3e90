import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from spacy_nlpext import SubwordModel
from spacy_nlpext.core.errors import NotTrainedError
from spacy_nlpext.subwords import doc_texts
from tests.subwords.samples import CORPUS, generated

TEXTS = ["", " ", "a  b \n", *CORPUS[:8], *generated(150)]
TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy-nlpext.Subwords.v1"}}}


@pytest.fixture(scope="module")
def english():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_subwords")
    return nlp


@pytest.fixture(scope="module")
def docs(english):
    return [english.make_doc(text) for text in TEXTS]


def pipe_of(nlp, model, **config):
    pipe = nlp.create_pipe("nlpext_subwords", config=config)
    pipe.engine = model
    return pipe


def test_piece_across_tokens(english):
    doc = english("I cannot")
    assert [token._.subwords for token in doc] == [["I"], ["Ġcannot"], ["Ġcannot"]]
    assert doc._.subwords == doc[:]._.subwords == ["I", "Ġcannot"]
    assert doc[1:]._.subword_ids == doc._.subword_ids[1:]
    assert doc[1:1]._.subword_ids == []


def test_tokens_get_the_raw_texts_pieces_that_overlap_them(english, docs, model):
    for doc in pipe_of(english, model).pipe(docs, batch_size=50):
        assert doc._.subword_ids == model.encode(doc.text)
        pieces = list(zip(model.pieces(doc.text), model.offsets(doc.text), strict=True))
        owners = [
            [t.i for t in doc if start < t.idx + len(t) and end > t.idx]
            or [next((t.i for t in doc if t.idx >= start), len(doc) - 1)]
            for _, (start, end) in pieces
        ]
        for token in doc:
            expected = [p for (p, _), own in zip(pieces, owners, strict=True) if token.i in own]
            assert token._.subwords == expected, ascii(doc.text)


def test_token_by_token(english, docs, model):
    for doc in pipe_of(english, model, by_token=True).pipe(docs):
        for token in doc:
            space = doc[token.i - 1].whitespace_ if token.i and model.spec.byte_level else ""
            assert token._.subword_ids == model.encode(space + token.text)
        assert doc._.subwords == [piece for token in doc for piece in token._.subwords]


def test_words_are_forgotten_and_learned_again(english, docs, trained, monkeypatch):
    monkeypatch.setattr(doc_texts, "_MAX_WORDS", 4)
    foreign = Doc(spacy.blank("xx").vocab, ["from", "another-vocabulary", "ID"])
    for doc in pipe_of(english, trained["bpe"]).pipe([*docs, foreign], batch_size=7):
        assert trained["bpe"].decode(doc._.subword_ids) == doc.text


def test_another_language_needs_its_own_vocabulary(tmp_path):
    nlp = spacy.blank("xx")
    pipe = nlp.add_pipe("nlpext_subwords")
    with pytest.raises(NotTrainedError, match="nlpext train subwords"):
        nlp("Совы")
    (tmp_path / "a.txt").write_text("\n".join(CORPUS), "utf-8")
    pipe.initialize(data=tmp_path, vocab_size=400, algorithm="unigram")
    nlp.initialize()  # with no data named, the model stays
    doc = nlp("охотятся")
    assert doc._.subwords == ["▁охотятся"]
    assert pipe.score([Example(doc, doc)])["pieces_per_word"] == 1


def test_tokenizer_spells_the_text(model):
    nlp = spacy.blank("xx", config=TOKENIZER)
    nlp.tokenizer.engine = model
    for text in TEXTS:
        doc = nlp(text)
        assert doc.text == text
        assert doc._.subword_ids == model.encode(text)


def test_tokenizer_gives_pieces_and_joins_those_of_one_character(tmp_path):
    nlp = spacy.blank("xx", config=TOKENIZER)
    nlp.tokenizer.engine = SubwordModel.train({"low": 3, " low": 3, "est": 2}, 261)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("lowest low 🦉  x")
    assert [token.text for token in doc] == ["low", "est", "low", "🦉", " ", "x"]
    assert len(doc[3]._.subword_ids) == 5  # the space, and the owl's four bytes


def test_embedding_is_the_mean_and_its_gradient(english, trained, tmp_path):
    model = trained["wordpiece"]
    model.to_disk(tmp_path)
    layer = registry.architectures.get("spacy-nlpext.SubwordEmbed.v1")(4, tmp_path).initialize()
    docs = [english.make_doc(text) for text in ["\n dogs hunt dogs", "", "lowest \n"]]
    table, (vectors, backprop) = layer.get_param("E"), layer(docs, True)
    d_vectors = [np.random.default_rng(0).normal(size=v.shape).astype("f") for v in vectors]
    backprop(d_vectors)
    expected = np.zeros_like(table)
    for doc, rows, d_rows in zip(docs, vectors, d_vectors, strict=True):
        for token, row, d_row in zip(doc, rows, d_rows, strict=True):
            ids = model.encode(token.text)
            np.testing.assert_allclose(row * len(ids), table[ids].sum(axis=0), atol=1e-6)
            np.add.at(expected, ids, d_row / max(len(ids), 1))
    np.testing.assert_allclose(layer.get_grad("E"), expected, atol=1e-6)


def test_embedding_trains_a_tagger_that_stands_alone(trained, tmp_path):
    trained["bpe"].to_disk(tmp_path / "pieces.nlpext")
    embed = {"@architectures": "spacy-nlpext.SubwordEmbed.v1", "width": 16}
    encode = {"@architectures": "spacy.MishWindowEncoder.v2", "width": 16, "depth": 1}
    tok2vec = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": embed | {"vocabulary": str(tmp_path / "pieces.nlpext")},
        "encode": encode | {"window_size": 1},
    }
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": tok2vec}}
    )
    tags = ["N", "V", "N", "P", "N"]
    examples = [Example.from_dict(nlp.make_doc("Owls hunt mice at night"), {"tags": tags})]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path / "tagger")
    (tmp_path / "pieces.nlpext").unlink()
    assert [token.tag_ for token in spacy.load(tmp_path / "tagger")(examples[0].text)] == tags
