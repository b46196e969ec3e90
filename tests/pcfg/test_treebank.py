import gzip

import pytest

from spacy_nlpext import DataError, Grammar, NlpextError
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.pcfg.parseval import parseval
from spacy_nlpext.pcfg.tree import Tree
from spacy_nlpext.pcfg.treebank import clean_trees, read_treebank

PENN = """\
*x*  A header (c) 1995  *x*

( (S
    (NP-SBJ-1 (NNS Owls) )
    (VP (VBP like)
      (S (NP-SBJ (-NONE- *-1) )
        (VP=2 (TO to) (VP (VB hunt) (-LRB- -LRB-)
          (# #) ))))
    (. .) ))
# a comment (with a bracket
(TOP (NP (NN Rain))) (NP (NN Snow))
( (S (-NONE- *)))
"""
CLEAN = [
    "(ROOT (S (NP (NNS Owls)) (VP (VBP like) (S (VP (TO to) (VP (VB hunt) (-LRB- -LRB-) (# #)))))"
    " (. .)))",
    "(ROOT (NP (NN Rain)))",
    "(ROOT (NP (NN Snow)))",
]


def read(path, **options):
    return [str(tree) for tree in read_treebank(path, **options)]


@pytest.mark.parametrize(
    ("name", "data", "encoding"),
    [
        ("a.mrg", PENN.encode(), "utf-8"),
        ("树 库.txt", PENN.replace("\n", " \r\n\r\n").rstrip().encode("utf-8-sig"), "utf-8"),
        ("a.ptb.gz", gzip.compress(PENN.encode()), "utf-8"),
        ("a.ptb", PENN.encode("utf-16"), "utf-16"),
        ("a.fid", f"<S ID=1>\n{PENN}</S>\n".replace("(NNS", "( NNS").encode(), "utf-8"),
    ],
)
def test_files_as_they_come(tmp_path, name, data, encoding):
    (tmp_path / name).write_bytes(data)
    assert read(tmp_path / name, encoding=encoding) == read(tmp_path, encoding=encoding) == CLEAN


def test_a_title_is_skipped_with_a_warning(tmp_path):
    (tmp_path / "a.mrg").write_text(f"My treebank (draft)\n{PENN}")
    with pytest.warns(NlpextWarning, match=r"a\.mrg:1"):
        assert read(tmp_path / "a.mrg") == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (N a))\n(S (N a)\n(S (N b))", r"a\.mrg:2: .*lacks a '\)'"),
        ("(S (N a))\n\n(S (N a)))", r"a\.mrg:3: one '\)' too many"),
        ("(S (N a))\nstray\n", r"a\.mrg:2: 'stray' is outside"),
        ("1\t(S (N a))\n(S (N a))", r"a\.mrg:1: '1' is outside"),
        ("(S (N))", r"a\.mrg:1: \(N\) holds no word"),
        ("Just some text.\n", "no bracketed trees"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "a.mrg").write_text(text)
    with pytest.raises(DataError, match=message):
        read(tmp_path / "a.mrg")


def test_training_input_is_checked():
    with pytest.raises(NlpextError, match="no trees"):
        Grammar.train([])
    with pytest.raises(DataError, match="tree 2"):
        Grammar.train(["(S (N a))", "(S (N a)"])
    with pytest.raises(TypeError, match="single string"):
        Grammar.train("(S (N a))")


def test_parseval_by_hand():
    gold, predicted = clean_trees(
        [
            "(S (NP (D a) (N b)) (VP (V c) (PRT (RP d)) (NP (N e))) (. .))",
            "(S (NP (D a)) (VP (VP (V b) (V c)) (ADVP (RP d)) (NP (NP (N e) (N .)))))",
        ]
    )
    scores = parseval([gold], [predicted])
    # Right: S, ADVP for PRT, and one of the two NPs over "e". Two VPs cross the gold NP.
    assert (scores["recall"], scores["precision"]) == (3 / 5, 3 / 7)
    assert scores["average_crossing"] == 2
    assert scores["tag_accuracy"] == 4 / 5
    assert scores["labels"]["NP"] == {"f1": 0.4, "precision": 1 / 3, "recall": 0.5, "gold": 2}
    assert parseval([gold, gold], [gold, None])["recall"] == 0.5
    with pytest.raises(DataError, match="6 words"):
        parseval([gold], [Tree.from_string("(S (N a))")])


def test_parseval_equals_evalb(corpus):
    gold, berkeley = (read_treebank(corpus(f"gum/{n}.ptb.gz")) for n in ("dev", "berkeley-dev"))
    scores = parseval(gold, berkeley)
    names = ["recall", "precision", "f1", "complete_match", "f1_up_to_40_words"]
    assert [round(100 * scores[name], 2) for name in names] == [82.66, 82.88, 82.77, 36.13, 84.86]


def test_the_historical_corpora_lose_their_notes_and_traces():
    trees = [
        "( (IP-MAT (NP-SBJ *con*) (VBD came)) (ID DOC1,3.15))",
        "( (CODE <P_2>) (ID DOC1,3.16))",
        "( (CP-REL (WNP-1 0) (C 0) (CODE {x}) (IP (NP *T*-1) (VB *) (NUM 0))) (ID D,4))",
        "(S (CD 0) (SYM *) (NN *very*) (ID card))",
    ]
    assert list(map(str, clean_trees(trees))) == [
        "(ROOT (IP (VBD came)))",
        "(ROOT (CP (IP (NUM 0))))",
        "(ROOT (S (CD 0) (SYM *) (NN *very*) (ID card)))",
    ]


def test_an_nltk_tree_may_have_brackets_in_its_words():
    nltk = pytest.importorskip("nltk")
    tree = nltk.Tree("S", [nltk.Tree("UH", ["hi"]), nltk.Tree("SYM", [":)"]), ("a (b", "NN")])
    parsed = Grammar.train([tree], method="plain").parse(["hi", ":)", "a (b"])
    assert parsed.tagged_words() == [("hi", "UH"), (":)", "SYM"), ("a (b", "NN")]


BARE = ["(S (NP Kim) (VP saw (NP owls)))", "(S (NP owls) (VP re-met (NP the owls)))"]


def test_words_without_tags_give_the_rules_that_nltk_induces():
    nltk = pytest.importorskip("nltk")
    trees = [nltk.Tree("ROOT", [nltk.Tree.fromstring(text)]) for text in BARE]
    rules = [rule for tree in trees for rule in tree.productions()]
    theirs = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), rules)
    ours = Grammar.train(trees, method="plain")
    assert {f"(ROOT {text})" for text in BARE} <= set(map(str, ours.sample_many(200, seed=0)))
    assert "VP -> 'saw' NP [0.5]" in ours.to_text() and "VP -> 'saw' NP [0.5]" in str(theirs)


@pytest.mark.parametrize(
    "method", ["plain", "parent", pytest.param("latent", marks=pytest.mark.slow)]
)
def test_words_without_tags_come_back_as_they_were(tmp_path, method):
    (tmp_path / "a.mrg").write_text("\n".join(BARE * 5))
    trained = Grammar.train_file(tmp_path / "a.mrg", method=method, rounds=1, epochs=30)
    gold = list(read_treebank(tmp_path / "a.mrg"))[:2]
    parsed = Grammar.from_bytes(trained.to_bytes()).parse_many(tree.leaves() for tree in gold)
    assert list(map(str, parsed)) == [f"(ROOT {text})" for text in BARE]
    assert parseval(gold, parsed)["complete_match"] == 1
