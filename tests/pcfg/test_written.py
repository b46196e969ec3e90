import itertools
import json
import math
from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext import DataError, Grammar, LimitError
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.pcfg.rule_text import read_rules, write_rules
from spacy_nlpext.pcfg.rules import Rule, RuleSet, Terminal
from tests.pcfg.toy import RULES


def test_the_textbook_grammar(corpus):
    grammar = Grammar.from_file(corpus("l1_grammar/l1.pcfg"))
    for case in json.loads(corpus("l1_grammar/expected.json").read_text()):
        words = case["sentence"].split()
        assert str(grammar.parse(words)) == case["best_parse"]
        assert [(str(t), math.exp(t.log_prob)) for t in grammar.parse_k_best(words, 10)] == [
            (parse["parse"], pytest.approx(parse["probability"], rel=1e-9, abs=0))
            for parse in case["parses"]
        ]
        total = math.log(case["sentence_probability"])
        assert grammar.sentence_log_prob(words) == pytest.approx(total)
    assert grammar.parse(["the", "the"]) is None
    assert grammar.check().ok


def test_the_best_tree_is_as_likely_as_nltks():
    nltk = pytest.importorskip("nltk")
    grammar = Grammar.from_text(RULES)
    theirs = nltk.ViterbiParser(nltk.PCFG.fromstring(grammar.to_text()))
    for sample in grammar.sample_many(12, seed=1):
        (best,) = theirs.parse(sample.leaves())
        assert grammar.parse(sample.leaves()).log_prob == pytest.approx(math.log(best.prob()))


@st.composite
def finite_grammars(draw):
    """Rules of any length, under which a sentence has finitely many trees."""
    rules = {}
    for rank, lhs in enumerate("ABC"):
        a_word = st.sampled_from([Terminal("x"), Terminal("y")])
        anything = st.lists(a_word | st.sampled_from("ABC"), max_size=2)
        with_a_word = st.builds(lambda *p: [*p[0], p[1], *p[2]], anything, a_word, anything)
        lower = st.lists(a_word | st.sampled_from([*"ABC"[rank + 1 :], "Undefined"]), max_size=3)
        for rhs in draw(st.lists(lower | with_a_word, min_size=2, max_size=4)):
            rules[lhs, tuple(rhs)] = draw(st.floats(0.01, 1))
    return RuleSet("A", [Rule(*rule, prob) for rule, prob in rules.items()])


def all_trees(grammar, words):
    @cache
    def of_symbol(symbol, words):
        if isinstance(symbol, Terminal):
            return [(symbol.word, 1.0)] if words == (symbol.word,) else []
        return [
            (f"({symbol}{text})", prob * inner)
            for lhs, rhs, prob in grammar.rules
            if lhs == symbol
            for text, inner in of_sequence(rhs, words)
        ]

    def of_sequence(symbols, words):
        if not symbols:
            return [] if words else [("", 1.0)]
        needed = sum(isinstance(symbol, Terminal) for symbol in symbols[1:])
        return [
            (f" {first}{rest}", p * q)
            for cut in range(len(words) - needed + 1)
            for first, p in of_symbol(symbols[0], words[:cut])
            for rest, q in of_sequence(symbols[1:], words[cut:])
        ]

    return dict(of_symbol(grammar.start, words))


@given(finite_grammars())
def test_against_brute_force(rules):
    grammar = Grammar.from_text(write_rules(rules))
    for words in (w for n in range(4) for w in itertools.product("xy", repeat=n)):
        expected, found = all_trees(rules, words), grammar.parse_k_best(words, 20)
        probs = [math.exp(tree.log_prob) for tree in found]
        assert probs == pytest.approx(sorted(expected.values(), reverse=True)[:20], rel=1e-9, abs=0)
        assert probs == pytest.approx([expected[str(tree)] for tree in found], rel=1e-9, abs=0)
        assert len(set(found)) == len(found)
        total = math.exp(grammar.sentence_log_prob(words))
        assert total == pytest.approx(sum(expected.values()), rel=1e-9, abs=0)


def test_no_underflow():
    grammar = Grammar.from_text("S -> 'a' S [1e-10] | 'a' [0.9999999999]")
    assert grammar.parse(["a"] * 40).log_prob == pytest.approx(-898.008, abs=1e-3)
    assert grammar.sentence_log_prob(["a"] * 40) == pytest.approx(-898.008, abs=1e-3)


@pytest.mark.parametrize(
    "rules", list(itertools.permutations(["S -> A [0.5]", "S -> 'a' [0.5]", "A -> S [1.0]"]))
)
def test_unary_cycles(rules):
    grammar = Grammar.from_text("\n".join(["%start S", *rules]))
    trees = grammar.parse_k_best(["a"], 3)
    assert [math.exp(tree.log_prob) for tree in trees] == pytest.approx([0.5, 0.25, 0.125])
    assert str(trees[1]) == "(S (A (S a)))"
    assert grammar.sentence_log_prob(["a"]) == pytest.approx(0)


def test_cycles_through_the_empty_string():
    grammar = Grammar.from_text("S -> S S [0.2] | 'a' [0.3] | [0.5]")
    empty = (1 - math.sqrt(1 - 4 * 0.2 * 0.5)) / (2 * 0.2)  # z = 0.2 z² + 0.5
    assert math.exp(grammar.sentence_log_prob([])) == pytest.approx(empty)
    assert math.exp(grammar.sentence_log_prob(["a"])) == pytest.approx(0.3 / (1 - 0.4 * empty))
    assert set(map(str, grammar.parse_k_best(["a"], 3)[1:])) == {"(S (S a) (S))", "(S (S) (S a))"}


def test_many_equal_trees_are_listed_once_each():
    grammar = Grammar.from_text("S -> S S | 'a'")
    assert len(set(grammar.parse_k_best(["a"] * 7, 500))) == 132  # a Catalan number
    assert len(grammar.parse_k_best(["a"] * 60, 5)) == 5


names = st.text(st.characters(exclude_characters="\r\n‘“"), min_size=1, max_size=4)
symbols = st.sampled_from(["PRP$", "''", "#", ",", "-LRB-", "A->B", "%"]) | names.filter(
    lambda name: name == name.strip() and "\ufeff" not in name
)
terminals = st.builds(Terminal, st.text(st.characters(), min_size=1, max_size=4))


@given(
    st.dictionaries(
        st.tuples(symbols, st.lists(symbols | terminals, max_size=3).map(tuple)),
        st.floats(0, 1),
        min_size=1,
        max_size=4,
    )
)
def test_a_grammar_reads_back(probs):
    rules = [Rule(*rule, prob) for rule, prob in probs.items()]
    grammar = RuleSet(rules[-1].lhs, rules)
    assert read_rules(write_rules(grammar)) == grammar


def test_rules_as_people_type_them(tmp_path):
    path = tmp_path / "a b.pcfg"
    text = (
        "My grammar\n# a comment\n\\\n#\n%start  S\n PRP$->'my'[1e-05]| \"Kim's\" [.99999]  # why\n"
        "S → PRP$ \\\n 'owl' [0.5]\n  | '#' [ 0.5 ]"
    )
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    with pytest.warns(NlpextWarning, match="title"):
        grammar = Grammar.from_file(path)
    assert grammar.to_text().splitlines() == [
        "%start S",
        "PRP$ -> 'my' [0.00001]",
        'PRP$ -> "Kim\'s" [0.99999]',
        "S -> PRP$ 'owl' [0.5]",
        "S -> '#' [0.5]",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A = 'a' [1]", ":2: a rule is one symbol"),
        ("A -> 'a [1]", ":2: unexpected"),
        ("A -> 'a' [1.5]", ":2: a probability"),
        ("A -> 'a' [0,5]", ":2: a probability"),
        ("A -> 'a' [nan]", ":2: a probability"),
        ("A -> 'a' [0.5] 'b' [0.5]", r":2: expected '\|'"),
        ("A -> 'a' [0.5] | 'b'", ":2: some rules of A"),
        ("A -> ‘a’ [1]", ":2: .*curly"),
        ("S -> A [1]", ":2: .*repeated"),
        ("%start B", "start symbol B has no rules"),
        ("A -> S [1] | 'a' [0.5]", "rewrites to itself"),
    ],
)
def test_a_fault_is_named(tmp_path, line, message):
    (tmp_path / "g.pcfg").write_text(f"S -> A [1]\n{line}\n", encoding="utf-8")
    with pytest.raises(DataError, match=rf"g\.pcfg.*{message}"):
        Grammar.from_file(tmp_path / "g.pcfg")


def test_check_reports_each_problem():
    found = Grammar.from_text("S -> 'a' [0.5] | B [0.3]\nC -> 'c' [1]").check()
    assert (found.sums, found.unreachable, found.unproductive) == ({"S": 0.8}, ["C"], ["B"])
    assert found.total_probability == 0.5
    assert not found.ok
    assert len(str(found).splitlines()) == 4


@pytest.mark.parametrize(("p", "total"), [(0.3, 1), (0.5, 1), (0.6, 2 / 3), (0.9, 1 / 9)])
def test_consistency(p, total):
    found = Grammar.from_text(f"S -> S S [{p}] | 'a' [{1 - p}]").check()
    assert found.total_probability == pytest.approx(total, abs=1e-5)
    assert found.consistent == found.ok == (total == 1)


def test_a_sum_without_bound():
    assert Grammar.from_text("S -> S S [1] | 'a' [1]").check().total_probability == math.inf


def test_sampling_follows_the_probabilities():
    grammar = Grammar.from_text("S -> 'a' S [0.25] | 'b' [0.75]")
    samples = grammar.sample_many(4000, seed=3)
    assert samples == grammar.sample_many(4000, seed=3) != grammar.sample_many(4000, seed=4)
    for tree, count in Counter(samples).most_common(3):
        assert count / 4000 == pytest.approx(math.exp(tree.log_prob), abs=0.02)


def test_limits_and_misuse():
    grammar = Grammar.from_text("S -> 'a' S | 'a'")
    assert len(grammar.parse(["a"] * 400).leaves()) == 400
    with pytest.raises(LimitError, match="1,000 words"):
        grammar.parse(["a"] * 1001)
    with pytest.raises(TypeError, match="list of words"):
        grammar.parse("a a")
    assert grammar.parse_many([[], ["b"]]) == [None, None]
    assert grammar.sentence_log_prob_many([[], ["b"]]) == [-math.inf] * 2


def test_two_quotes_are_the_empty_string():
    grammar = Grammar.from_text("S -> 'x' B\nB -> 'y' | ''")
    assert [grammar.sentence_log_prob(words) for words in (["x"], ["x", "y"])] == pytest.approx(
        [math.log(0.5)] * 2
    )
    with pytest.raises(DataError, match="for the tag"):
        Grammar.from_text("S -> `` NP ''")
