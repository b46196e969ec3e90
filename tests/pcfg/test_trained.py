import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_nlpext import Grammar, ModelError, NlpextError
from spacy_nlpext.core.container import write_container
from spacy_nlpext.pcfg.dependencies import Dependencies
from spacy_nlpext.pcfg.lexicon import Lexicon
from spacy_nlpext.pcfg.parseval import parseval
from spacy_nlpext.pcfg.treebank import clean_trees, read_treebank
from tests.pcfg.toy import SENTENCE, TREE, toy_trees

pytestmark = pytest.mark.slow

METHODS = ["latent", "parent", "plain", "lexicalized"]
ATTACHMENTS = [
    "(S (NP (N we)) (VP (V eat) (NP (N rice)) (PP (P with) (NP (N forks)))))",
    "(S (NP (N we)) (VP (V like) (NP (NP (N tea)) (PP (P with) (NP (N milk))))))",
]


@pytest.mark.parametrize("method", METHODS)
def test_the_language_is_learned(trained, method):
    grammar, gold = trained[method], clean_trees(toy_trees(60, seed=1))
    assert str(grammar.parse(SENTENCE)) == TREE
    assert parseval(gold, grammar.parse_many(tree.leaves() for tree in gold))["f1"] > 0.95


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25)
@given(st.lists(st.sampled_from(SENTENCE) | st.text(st.characters()), min_size=1, max_size=12))
def test_any_words_get_a_full_tree(trained, method, words):
    tree = trained[method].parse(words)
    assert tree.leaves() == words
    assert sum(node.is_tag for node in tree.subtrees()) == len(words)
    assert tree.log_prob <= trained[method].sentence_log_prob(words) + 1e-4


@pytest.mark.parametrize("method", METHODS[:3])
def test_a_very_long_sentence_is_parsed_in_pieces(trained, method):
    assert trained[method].parse(SENTENCE * 200).leaves() == SENTENCE * 200


@pytest.mark.parametrize("method", METHODS)
def test_saving_threads_and_batches_change_nothing(trained, method, tmp_path):
    grammar = trained[method]
    sentences = [tree.leaves() for tree in clean_trees(toy_trees(20, seed=2))]
    expected = grammar.parse_many(sentences)
    grammar.to_disk(tmp_path / "g.nlpext", compress=True)
    for copy in (Grammar.from_file(tmp_path / "g.nlpext"), pickle.loads(pickle.dumps(grammar))):
        found = copy.parse_many(sentences)
        assert [(t, t.log_prob) for t in found] == [(t, t.log_prob) for t in expected]
        assert copy.to_bytes() == grammar.to_bytes()
    assert [grammar.parse(words) for words in sentences] == expected
    assert grammar.parse_many(sentences * 30, threads=3) == expected * 30


@pytest.mark.parametrize("method", METHODS[:3])
def test_the_rules_can_be_written_out_and_sampled(trained, method):
    grammar = trained[method]
    written = Grammar.from_text(grammar.to_text())
    assert written.check().consistent
    assert not written.check().sums
    assert written.parse(SENTENCE).leaves() == SENTENCE
    labels = {node.label for tree in grammar.sample_many(50, 0) for node in tree.subtrees()}
    assert labels == {node.label for t in clean_trees(toy_trees(120)) for node in t.subtrees()}


def test_plain_rules_are_nltks():
    nltk = pytest.importorskip("nltk")
    trees = [tree.to_nltk() for tree in clean_trees(toy_trees(50))]
    theirs = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), [p for t in trees for p in t.productions()])
    ours = nltk.PCFG.fromstring(Grammar.train(trees, method="plain").to_text())
    probs = [{(p.lhs(), p.rhs()): p.prob() for p in g.productions()} for g in (ours, theirs)]
    assert probs[0] == pytest.approx(probs[1])


def test_parent_annotation_and_markovisation():
    trees = ["(S (NP (A a) (A a) (A a) (A a) (N n)) (VP (V v) (NP (N n))))"]
    parent = Grammar.train(trees, method="parent", horizontal=1)
    assert "NP^VP -> N [1.0]" in parent.to_text()
    longer = list("aaaaaanvn")
    assert ("NP", 0, 7) in parent.parse(longer).brackets()
    assert parent.parse(longer).log_prob > -math.inf
    assert Grammar.train(trees, method="plain").parse(longer).log_prob == -math.inf


def test_head_words_settle_what_plain_rules_cannot():
    gold = clean_trees(ATTACHMENTS)
    sentences = [tree.leaves() for tree in gold]
    assert Grammar.train(gold * 80, method="plain").parse_many(sentences) != gold
    assert Grammar.train(gold * 80, method="plain", lexicalize=True).parse_many(sentences) == gold
    assert -10 < Dependencies.train(gold * 80).log_prob(gold[0]) < math.log(0.5)


def test_each_tag_is_a_distribution_over_words_and_classes():
    words = [f"w{i}{ending}" for i in range(12) for ending in ("ed", "s")] + ["the"] * 30
    lexicon = Lexicon.fit(words, np.array([0, 1] * 12 + [2] * 30), 3)
    entries = np.arange(len(lexicon.backoff))
    assert np.exp(lexicon.log_probs(entries[:, None], np.arange(3))).sum(0) == pytest.approx(1)
    unknown = lexicon.entries([["w99ed", "w99s", "the"]])
    assert lexicon.log_probs(unknown[:, None], np.arange(3)).argmax(1).tolist() == [0, 1, 2]


def test_the_same_seed_gives_the_same_model():
    first, second, other = (
        Grammar.train(toy_trees(10), rounds=1, epochs=1, seed=seed).to_bytes() for seed in (1, 1, 2)
    )
    assert first == second != other


@pytest.mark.parametrize("method", METHODS[:3])
@pytest.mark.parametrize("tree", ["(N a)", "(ROOT (A a) (B b))", "(IP (NP (NP 我)) (VP (VV 走)))"])
def test_one_odd_tree_is_enough(method, tree):
    (gold,) = clean_trees([tree])
    grammar = Grammar.train([tree], method=method, rounds=1, grammars=1)
    assert grammar.parse(gold.leaves()) == gold
    assert grammar.parse(list("xyz")).leaves() == list("xyz")


@pytest.mark.parametrize(
    "options",
    [{"method": "neural"}, {"rounds": 7}, {"epochs": 0}, {"vertical": 2}, {"grammars": "2"}],
)
def test_a_wrong_setting_is_named(options):
    with pytest.raises(NlpextError, match=next(iter(options))):
        Grammar.train(ATTACHMENTS, **options)


@pytest.mark.parametrize("method", ["latent", "lexicalized"])
def test_an_edited_array_gives_an_error_or_a_tree(trained, method, tmp_path):
    path, refused = tmp_path / "g.nlpext", 0
    for name, array in trained[method].to_record().arrays.items():
        edits = [array[:-1]]
        if array.dtype.kind == "i" and array.size:
            edits += [np.full_like(array, -1), np.full_like(array, np.iinfo(array.dtype).max)]
        for edit in edits:
            record = trained[method].to_record()
            record.arrays[name] = edit
            with open(path, "wb") as file:
                write_container(file, "pcfg", Grammar.format_version, record)
            try:
                assert Grammar.from_disk(path).parse(SENTENCE).leaves() == SENTENCE
            except ModelError:
                refused += 1
    assert refused > 10


def test_an_encoder_is_saved_with_the_grammar(hub_file):
    pytest.importorskip("transformers")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    hub_file(name, "config.json")
    grammar = Grammar.train(toy_trees(60), encoder=name, rounds=1, grammars=1, epochs=3)
    assert str(Grammar.from_bytes(grammar.to_bytes()).parse(SENTENCE)) == TREE


def test_the_bundled_grammar_is_accurate(english, corpus):
    gold = list(read_treebank(corpus("ewt_propbank/dev.ptb.gz")))[::4]
    assert parseval(gold, english.parse_many(tree.leaves() for tree in gold))["f1"] > 0.85


def test_the_bundled_grammar_follows_the_penn_guidelines(english):
    tree = english.parse(["We", "met", "the", "baker", "who", "won", "."])
    assert "(SBAR (WHNP (WP who)) (S (VP (VBD won))))" in str(tree)


def test_the_k_best_trees_of_a_latent_grammar(english):
    words = ["I", "saw", "the", "man", "with", "a", "telescope", "."]
    trees = english.parse_k_best(words, 8)
    assert trees[:3] == english.parse_k_best(words, 3)
    assert trees[0] == english.parse(words)
    assert len(set(trees)) == len(trees)
    assert {("NP", 2, 7) in tree.brackets() for tree in trees[:2]} == {True, False}
    total = np.logaddexp.reduce([tree.log_prob for tree in trees])
    assert -0.2 < total - english.sentence_log_prob(words) < 1e-3
    assert english.sentence_log_prob(words[::-1]) < total - 10
