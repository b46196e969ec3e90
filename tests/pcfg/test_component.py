import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_nlpext import Grammar
from spacy_nlpext.core.errors import NotTrainedError
from spacy_nlpext.pcfg.corpus import read_examples
from spacy_nlpext.pcfg.extensions import NonConstituentError
from tests.pcfg.toy import RULES, toy_trees

DOUGH = "(S (NP (DT The) (NN yeast)) (VP (VBZ is) (PP (IN in) (NP (DT the) (NN dough)))) (. .))"


def pipeline(grammar, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_pcfg", config=config).engine = grammar
    return nlp


@pytest.fixture(scope="module")
def nlp(english):
    return pipeline(english)


def texts(spans):
    return [span.text for span in spans]


@pytest.mark.parametrize("through_docbin", [False, True])
def test_benepars_extensions(nlp, through_docbin):
    doc = nlp("Go away. The yeast is in the dough.")
    if through_docbin:
        data = DocBin(docs=[doc], store_user_data=True).to_bytes()
        (doc,) = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    _, sent = doc.sents
    assert sent._.parse_string == str(sent._.tree) == DOUGH
    assert (sent._.labels, sent._.parent, sent._.is_parsed) == (("S",), None, True)
    assert sent._.tree.log_prob < 0
    assert texts(sent._.children) == ["The yeast", "is in the dough", "."]
    assert "|".join(texts(sent._.constituents)) == (
        "The yeast is in the dough.|The yeast|The|yeast|is in the dough|is|in the dough|in|"
        "the dough|the|dough|."
    )
    assert all(child._.parent == sent for child in sent._.children)
    assert (doc[4]._.labels, doc[4]._.parse_string, doc[4].tag_) == ((), "(NN yeast)", "NN")
    assert doc[4]._.parent._.head_token == doc[4]
    assert sent._.head_token.text == sent._.tree.head == "is"
    assert doc[1]._.labels in [("ADVP",), ("PRT",)]
    labelled = [(span.label_, span.start - 3, span.end - 3) for span in doc.spans["constituents"]]
    assert labelled[-5:] == sent._.tree.brackets()
    for span in (doc[4:6], doc[:]):
        with pytest.raises(NonConstituentError):
            _ = span._.labels


def test_a_unary_chain_is_outermost_first(nlp):
    assert nlp("She wants to leave.")[2:4]._.labels == ("S", "VP")


def test_brackets_as_words(nlp):
    nltk = pytest.importorskip("nltk")
    doc = nlp("Bring your friend(s) (today) [or] {not}.")
    leaves = nltk.Tree.fromstring(doc[:]._.parse_string).leaves()
    assert len(leaves) == len(doc)
    assert {"friend-LRB-s", "-RRB-", "-LSB-", "-RCB-"} <= set(leaves)


def test_whitespace_tokens_are_in_no_tree(nlp):
    doc = nlp(" Dogs  bark\n loudly.\n")
    (sent,) = doc.sents
    assert sent._.parse_string == nlp("Dogs bark loudly.")[:]._.parse_string
    assert next(sent._.constituents) == doc[1]._.parent == sent
    assert (doc[2]._.labels, doc[2]._.parent, doc[2]._.parse_string) == ((), None, "")


@pytest.mark.parametrize("text", ["Really ?????????", ") ( ] \x00 🦉", "the " * 400])
def test_odd_and_long_sentences_get_a_full_tree(nlp, text):
    doc = nlp(text)
    assert [word for sent in doc.sents for word in sent._.tree.leaves()] == texts(doc)


def test_an_empty_text_does_not_stop_the_batch(nlp):
    empty, blank, go = nlp.pipe(["", " \n", "Go."])
    assert len(empty.spans["constituents"]) == len(blank.spans["constituents"]) == 0
    assert go[:]._.parse_string == "(S (VP (VB Go)) (. .))"
    assert nlp.get_pipe("nlpext_pcfg").to_json(go) == {"parses": ["(S (VP (VB Go)) (. .))"]}


def test_existing_tags_and_sentences_are_kept(nlp, english):
    words = ["Dogs", "bark", "cats", "purr"]
    doc = nlp(Doc(nlp.vocab, words, tags=list("ABCD"), sent_starts=[True, False, True, False]))
    assert [token.tag_ for token in doc] == list("ABCD")
    assert [sent._.tree.leaves() for sent in doc.sents] == [words[:2], words[2:]]
    assert "(NNS Dogs)" in doc[0]._.parse_string
    bare = pipeline(english, set_tags=False, spans_key=None)("Dogs bark.")
    assert not bare.has_annotation("TAG")
    assert not bare.spans


def test_a_sentence_outside_a_written_grammar_is_marked():
    nlp = pipeline(Grammar.from_text(RULES))
    good, bad = nlp("Kim hunts. Sam Sam.").sents
    assert good._.parse_string == "(S (NP (Name Kim)) (VP (Verb hunts)) (Stop .))"
    assert (bad._.is_parsed, bad._.parse_string, bad._.tree) == (False, None, None)
    assert list(bad._.constituents) == []


def test_a_written_grammar_with_bare_words_and_empty_rules():
    doc = pipeline(Grammar.from_text("S -> 'a' E S | E B\nB -> 'b'\nE ->"))("a a b")
    assert doc[:]._.parse_string == "(S a (S a (S (B b))))"
    assert texts(doc[:]._.children) == ["a", "a b"]
    assert doc[2]._.labels == ("S",)


def test_initialize_fits_only_on_named_data(tmp_path):
    nlp = spacy.blank("de")
    pipe = nlp.add_pipe("nlpext_pcfg")
    with pytest.raises(NotTrainedError, match="nlpext train pcfg"):
        nlp("Hallo")
    (tmp_path / "toy.ptb").write_text("\n".join(toy_trees(40)))
    pipe.initialize(data=tmp_path / "toy.ptb", settings={"method": "plain"})
    grammar = pipe.engine
    nlp.initialize()
    assert pipe.engine is grammar
    examples = read_examples(
        nlp, path=tmp_path / "toy.ptb", encoding="utf-8", spans_key="constituents"
    )
    assert 0.9 < nlp.evaluate(list(examples))["brackets_f"] <= 1


def test_universal_tags_depend_on_the_phrase(nlp):
    doc = nlp("She has not said that this is in the box, but there is time to have lunch.")
    assert " ".join(token.pos_ for token in doc) == (
        "PRON AUX PART VERB SCONJ PRON AUX ADP DET NOUN PUNCT CCONJ PRON VERB NOUN PART VERB NOUN "
        "PUNCT"
    )
    kept = nlp(Doc(nlp.vocab, ["They", "left"], pos=["X", ""]))
    assert [token.pos_ for token in kept] == ["X", "VERB"]


def test_noun_chunks_come_from_the_trees(nlp):
    doc = nlp("The baker's old  dog, who likes us, chased cats and mice in the yard. It slept.")
    wanted = ["The baker's old  dog", "who", "us", "cats", "mice", "the yard", "It"]
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (loaded,) = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    assert texts(doc.noun_chunks) == texts(loaded.noun_chunks) == wanted
    assert texts(doc[-3:].noun_chunks) == ["It"]
    with pytest.raises(ValueError, match="E029"):
        list(nlp.make_doc("Never parsed").noun_chunks)


@pytest.mark.parametrize(("relation", "wanted"), [("dep", ["We"]), ("obj", ["We", "owls"])])
def test_spacys_own_dependencies_keep_giving_the_chunks(nlp, relation, wanted):
    doc = Doc(nlp.vocab, ["We", "saw", "owls"], heads=[1, 1, 1], deps=["nsubj", "ROOT", relation])
    assert texts(nlp(doc).noun_chunks) == wanted
