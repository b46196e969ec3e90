"""NLTK's text format for grammars: ``S -> NP VP [0.9] | 'yes' [0.1]``.

Beyond what NLTK reads, a nonterminal may hold any character (``PRP$``), after a backslash if it
has a meaning here; a probability may have an exponent; a comment may end a line; and a word with
both kinds of quotation mark is a JSON string after a backslash. A symbol whose rules have no
probabilities gives each the same. ``''`` is the empty string.
"""

import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..core.errors import DataError, NlpextWarning
from .rules import Rule, RuleSet, Terminal

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<comment>\#.*) | (?P<arrow>->|→) | (?P<bar>\|) | \[(?P<prob>[^\]]*)\]
    | (?P<word>'[^']*'|"[^"]*") | \\(?P<json>"(?:[^"\\]|\\.)*")(?=\s|$)
    | (?P<symbol>(?:\\.|(?!->)[^\s'"|\[\]\\→])+) | (?P<stray>\S)
    )""",
    re.VERBOSE,
)
_NEEDS_BACKSLASH = re.compile(r"""[\s'"|\[\]\\→]|^[#%]|(?<=-)>""")
# Nothing in it suggests a mistyped rule.
_TITLE = re.compile(r"""[^%'"|\[\]=>→]+""")
_DIRECTIVE = re.compile(r"%\s*(\S*)(.*)")


def read_rules(text: str, path: str | None = None) -> RuleSet:
    """Read a grammar. The start symbol is that of ``%start``, or else the first rule's."""
    start = None
    probs: dict[tuple[str, tuple[str | Terminal, ...]], float | None] = {}
    weighted: dict[str, bool] = {}
    lhs = None
    for number, line in _statements(text):
        try:
            if not probs and start is None and _TITLE.fullmatch(line):
                warnings.warn(f"{DataError('skipped a title', path, number)}", NlpextWarning, 3)
                continue
            if directive := _DIRECTIVE.match(line):
                start = _read_start(*directive.groups())
                continue
            for lhs, rhs, prob in _read_line(_tokens(line), lhs):  # noqa: B020
                if weighted.setdefault(lhs, prob is not None) != (prob is not None):
                    raise DataError(f"some rules of {lhs} have a probability and some have none")
                if prob is not None:  # a rule given twice has the sum
                    prob += probs.get((lhs, rhs)) or 0
                    if prob > 1 + 1e-9:
                        raise DataError(f"a rule of {lhs} is repeated, and sums to more than 1")
                probs[lhs, rhs] = prob and min(prob, 1.0)
        except DataError as error:
            raise DataError(error.cause, path, number) from None
    if not probs:
        raise DataError("the grammar has no rules", path)
    counts = Counter(lhs for lhs, _ in probs)
    rules = [Rule(*rule, 1 / counts[rule[0]] if p is None else p) for rule, p in probs.items()]
    if start is not None and start not in counts:
        raise DataError(f"the start symbol {start} has no rules", path)
    return RuleSet(start or rules[0].lhs, rules)


def write_rules(grammar: RuleSet) -> str:
    """Return a rule a line. NLTK reads it too, if it allows the symbols' names."""
    lines = [f"%start {_write_symbol(grammar.start)}"]
    for lhs, rhs, prob in grammar.rules:
        symbols = " ".join([_write_symbol(lhs), "->", *map(_write_symbol, rhs)])
        digits = np.format_float_positional(prob, trim="0")
        lines.append(f"{symbols} [{digits}]")
    return "\n".join([*lines, ""])


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that say something. One that ends in a backslash takes in the next."""
    unfinished, first = "", 0
    for number, raw in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff") + "\n"), 1):
        first = first if unfinished else number
        line, unfinished = (unfinished + raw).strip(), ""
        if line.startswith("#"):
            continue
        if (len(line) - len(line.rstrip("\\"))) % 2 and not _ends_in_comment(line):
            unfinished = line[:-1] + " "
        elif line:
            yield first, line


def _ends_in_comment(line: str) -> bool:
    return any(match.lastgroup == "comment" for match in _TOKEN.finditer(line))


def _tokens(line: str) -> list[tuple[str, str]]:
    found = [(str(match.lastgroup), match) for match in _TOKEN.finditer(line)]
    return [(kind, match[kind]) for kind, match in found if kind != "comment"]


def _read_start(directive: str, rest: str) -> str:
    tokens = _tokens(rest)
    if directive.lower() != "start" or [kind for kind, _ in tokens] != ["symbol"]:
        raise DataError("the only directive is %start, followed by one symbol")
    return _read_symbol(tokens[0][1])


def _read_line(
    tokens: list[tuple[str, str]], last_lhs: str | None
) -> Iterator[tuple[str, tuple[str | Terminal, ...], float | None]]:
    kinds = [kind for kind, _ in tokens]
    if kinds[:2] == ["symbol", "arrow"]:
        lhs, tokens = _read_symbol(tokens[0][1]), tokens[2:]
    elif kinds[0] == "bar" and last_lhs is not None:
        lhs, tokens = last_lhs, tokens[1:]
    else:
        raise DataError("a rule is one symbol, '->' and what it rewrites to: S -> NP VP [1.0]")
    rhs: list[str | Terminal] = []
    prob = None
    for kind, text in [*tokens, ("bar", "|")]:
        if kind == "bar":
            yield lhs, tuple(rhs), prob
            rhs, prob = [], None
        elif prob is not None:
            raise DataError(f"expected '|' or the end of the line, found {text!r}")
        elif kind == "prob":
            prob = _read_prob(text)
        elif kind == "symbol":
            rhs.append(_read_symbol(text))
        elif kind in ("word", "json"):
            if word := _read_word(text, kind == "json"):
                rhs.append(Terminal(word))
            elif "``" in rhs:
                raise DataError(r"'' is the empty string; for the tag '', write \'\'")
        else:
            problem = "one rule a line" if kind == "arrow" else "is a quote or bracket left open?"
            raise DataError(f"unexpected {text!r}: {problem}")


def _read_prob(text: str) -> float:
    try:
        prob = float(text)
    except ValueError:
        prob = -1
    if not 0 <= prob <= 1:
        raise DataError(f"a probability is a number from 0 to 1, such as [0.25]; got [{text}]")
    return prob


def _read_word(text: str, is_json: bool) -> str:
    try:
        return json.loads(text) if is_json else text[1:-1]
    except ValueError:
        raise DataError(f"{text} is not a JSON string") from None


def _read_symbol(text: str) -> str:
    if len(text) > 2 and text[0] in "‘“" and text[-1] in "’”":
        raise DataError(f"{text} is in curly quotes: put words in straight ones, ' or \"")
    return re.sub(r"\\(.)", r"\1", text)


def _write_symbol(symbol: str | Terminal) -> str:
    if isinstance(symbol, str):
        return _NEEDS_BACKSLASH.sub(r"\\\g<0>", symbol)
    word = symbol.word
    if ("'" in word and '"' in word) or not word.isprintable():
        return "\\" + json.dumps(word)
    return f'"{word}"' if "'" in word else f"'{word}'"
