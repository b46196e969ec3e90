import pickle
import random

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nlpext import Grammar, LimitError, NlpextError, TreePattern
from spacy_nlpext.pcfg.tree import Tree

TREE = Tree.from_string(
    "(S (NP-SBJ (PRP$ Her) (NN owl)) (VP (MD will) (VP (VB hunt) (NP (NP (NNS mice)) (CC and) "
    "(NP (NNS voles))) (PP (IN at) (NP (NN night))))) (. .))"
)
#: The relations that TGrep2 shares with Tregex.
RELATIONS = "< > << >> <, >, <- >- <2 >2 <-2 >-2 <: >: <<, >>, <<: >>: . , .. ,, $ $. $, $.. $,,"
TEXT = " The baker who won left.\n Her owl (a big one) will hunt mice and voles at night. Go!"


def words(node):
    return node if isinstance(node, str) else " ".join(node.leaves())


def random_tree(rng, depth=0):
    if depth > 3 or (depth and rng.random() < 0.3):
        return Tree(rng.choice("XY"), [f"w{rng.randrange(10**9)}"])
    return Tree(rng.choice("ABC"), [random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3))])


def random_pattern(rng, depth=0):
    def relation():
        target = (
            f"({random_pattern(rng, depth + 1)})" if depth < 1 and rng.random() < 0.4 else label()
        )
        return f"{rng.choice(['', '', '!'])}{rng.choice(RELATIONS.split())} {target}"

    def label():
        return rng.choice(["A", "B", "C", "X", "A|Y", "/^[BCX]/"])

    form = rng.choice(["{}", "{} {}", "[{} | {}]", "{} ![{} | {}]"])
    return f"{label()} {form.format(relation(), relation(), relation())}"


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_random_patterns_agree_with_tgrep():
    pytest.importorskip("pyparsing")
    nltk, tgrep = pytest.importorskip("nltk"), pytest.importorskip("nltk.tgrep")
    rng = random.Random(0)
    trees = [random_tree(rng) for _ in range(8)]
    theirs = [nltk.ParentedTree.convert(tree.to_nltk()) for tree in trees]
    patterns = [f"/^[A-Y]/ {relation} A|B|X" for relation in RELATIONS.split()]
    n_matches = 0
    for pattern in patterns + [random_pattern(rng) for _ in range(60)]:
        wanted = [
            [node.pformat(margin=10**6) for node in found]
            for found in tgrep.tgrep_nodes(pattern, theirs, search_leaves=False)
        ]
        found = TreePattern(pattern).find_many(trees)
        assert [[str(match.node) for match in own] for own in found] == wanted, pattern
        n_matches += sum(map(len, wanted))
    assert n_matches > 1000


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("@NP $+ VP", ["Her owl"]),
        ("NP $+ VP", []),
        ("PRP$ $++ NN", ["Her"]),
        ('__ <: "."', ["."]),
        ("/^v/ > NNS", ["voles"]),
        ("!NP|IN > PP", []),
        ("NP <<- voles", ["mice and voles", "voles"]),
        ("__ >>- PP", ["night"] * 3),
        ("VB >+(VP) S", ["hunt"]),
        ("NNS >+(VP) S", []),
        ("S <+(VP|NP) NNS", ["Her owl will hunt mice and voles at night ."]),
        ("__ >># PP", ["at", "at"]),
        ("NP <# NN", ["night"]),
        ("NN ># __", ["owl", "night"]),
        ("NP <= NNS == (NP , CC)", ["voles"]),
        ("NP (< CC | > PP)", ["mice and voles", "night"]),
        ("__ <, __=a <- (~a !== =a)", ["mice and voles"]),
        ("NP <, __=a <- =a", ["mice", "voles", "night"]),
    ],
)
def test_what_tgrep_lacks(pattern, wanted):
    assert [words(match.node) for match in TreePattern(pattern).find(TREE)] == wanted


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("VP < VB=verb << NNS=noun", [{"verb": "hunt", "noun": n} for n in ("mice", "voles")]),
        ("VP < VB=verb << NNS", [{"verb": "hunt"}]),
        ("VP ?< (PP < NP=time)", [{}, {"time": "night"}]),
        ("VP [< MD=verb | < VB=verb]", [{"verb": "will"}, {"verb": "hunt"}]),
        ("NNS=a !.. ~a", [{"a": "voles"}]),
    ],
)
def test_names(pattern, wanted):
    found = pickle.loads(pickle.dumps(TreePattern(pattern))).find(TREE)
    assert [{name: words(node) for name, node in m.named.items()} for m in found] == wanted


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("", "character 1: expected a label"),
        ("NP <", "character 5: expected a label"),
        ("NP VP", "character 4: expected a relation"),
        ("(NP < NN", r"or '\)'"),
        ("NP < /(/", "bad regular expression"),
        ("NP !< NN=x", "cannot be named"),
        ("NP < =x", "no earlier node"),
        ("NP=x < NN=x", "names two nodes"),
        ("(" * 999, "may nest"),
    ],
)
def test_a_malformed_pattern_says_where(pattern, cause):
    with pytest.raises(NlpextError, match=cause):
        TreePattern(pattern)


def test_text_and_a_search_without_bound_are_refused():
    with pytest.raises(TypeError, match="parse text"):
        TreePattern("NP").find("Owls hunt.")
    with pytest.raises(LimitError, match="narrower"):
        TreePattern("__ .. __").find(Tree("S", ["word"] * 4000))


@pytest.fixture(scope="module")
def nlp(english):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_pcfg").engine = english
    return nlp


@pytest.mark.parametrize("pattern", ["__", "__ < __=x", "__ $+ __=x", "__ . __=x", "__ <<# __=x"])
def test_docs_and_spans_match_as_their_trees_do(nlp, pattern):
    def plain(node):
        if isinstance(node, (Tree, str)):
            return getattr(node, "label", ""), words(node)
        return node.label_, " ".join(token.text for token in node if not token.is_space)

    def listed(results):
        return [[plain(m.node), *map(plain, m.named.values())] for own in results for m in own]

    stored = DocBin(docs=nlp.pipe([TEXT, "", " ", "Stop it."]), store_user_data=True).to_bytes()
    docs = list(DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab))
    sentences = [sent for doc in docs for sent in doc.sents]
    search = TreePattern(pattern).find_many
    wanted = listed(search(sent._.tree for sent in sentences if sent._.tree))
    assert len(wanted) > 20
    assert listed(search(docs)) == listed(search(sentences)) == wanted
    assert [len(own) for own in search([docs[1], docs[0][3:3]])] == [0, 0]


def test_a_span_limits_only_the_first_node(nlp):
    doc = nlp("Go. The yeast is in the dough.")
    [match] = TreePattern("NP > (PP < IN=preposition)").find(doc[6:8])
    assert (match.node.start, match.node.label_, match.named["preposition"].text) == (6, "NP", "in")


def test_bare_words_and_unparsed_sentences():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_pcfg").engine = Grammar.from_text("S -> 'Go' B '.'\nB -> 'on'")
    found = TreePattern("__ > S").find(nlp("No way. Go on."))
    assert [(m.node.start, m.node.label_) for m in found] == [(3, ""), (4, "B"), (5, "")]
