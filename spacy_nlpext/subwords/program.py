"""From the settings of normalizers and pre-tokenizers to a program for `kernels.steps`."""

import base64
import copy
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Self

import numpy as np

from ..core.arrays import Array, code_points, utf8_many
from ..core.errors import LimitError, NlpextWarning
from . import characters as ch
from .kernels import charsmap, normalize, split
from .kernels import patterns as matching
from .kernels import steps as op
from .kernels.calls import STEP, address_of
from .kernels.cells import MARKER, NO_ROOM
from .kernels.split import BEHAVIOURS, CONTIGUOUS, ISOLATED, REMOVED, WITH_NEXT
from .patterns import published, sets
from .patterns.automaton import Automaton, compile_pattern
from .patterns.fallback import BacktrackingMatcher
from .patterns.splitting import Split, split_actions
from .patterns.syntax import NotCompilable
from .spec import Settings, read_settings, unsupported

MAX_GROWTH = 256
# What `kernels.normalize.look_up` has room for.
_MAX_TRANSLATION = 16
_SPACE_RUNS = {" {2,}": "  ", " +": " "}
_BLANK, _ITSELF, _NO_POINT = ord(" "), -1, -1
_ASCII_DIGITS = re.compile(r"(\[0-9\](\+|\{[\d,]+\})?)+")
_MARKING = (matching.mark_matches, matching.mark_matches_in_python)
_WITH_PATTERNS = {None, normalize.look_up, normalize.reorder, normalize.compose}
_WITH_PATTERNS |= {matching.mark_matches, matching.split_at_matches, split.to_bytes}


@cache
def word_characters() -> Array:
    """Return the characters in which a chunk may end: all but whitespace and `MARKER`."""
    return sets.complement(sets.union(sets.named("space"), sets.of(chr(MARKER))))


class Program:
    """Steps that normalise text and split it into words. Raises `ValueError` for other steps."""

    def __init__(
        self,
        normalizers: Sequence[Settings],
        splitters: Sequence[Settings] = (),
        symbols: Iterable[str] = (),
        *,
        isolate_symbols: bool = False,
        mark_ends: bool = False,
    ) -> None:
        self._rows: list[list[int]] = []
        self._kernels: list[Any] = []
        self._arrays: list[Array] = [np.empty(0, np.int64)]
        self._symbols = charsmap.symbol_table(symbols)
        self._matchers: list[BacktrackingMatcher] = []  # kernels hold only their addresses
        self._split_rows: list[int] = []
        self._spaces = {" "}  # what a space of the text may have become
        #: The steps that split by a compiled pattern.
        self.splits: list[Split] = []
        #: False if a step may reach from one word across the space after it.
        self.local = True
        #: Whether a step treats the start of a chunk, or several characters, in a way of its own.
        self.contextual = False
        self._normalizing = True
        for part in normalizers:
            self._find("normalizer", _NORMALIZERS, part)(self, part)
        self._normalizing = False
        #: The classes of the characters that the normalizers may change.
        self.normalized_classes = int(
            np.bitwise_or.reduce([0, *(r[op.TRIGGER] for r in self._rows)])
        )
        drops_spaces = bool(splitters) and splitters[0]["type"] in _DROP_SPACES
        if not drops_spaces or normalize.prepend in self._kernels:
            self._check_end()
        for number, part in enumerate(splitters, 1):
            if split.to_bytes in self._kernels:
                self._split_bytes(part)
                continue
            self._find("pre-tokenizer", _SPLITTERS, part)(self, part)
            # Which words tokenizers then takes for the first hangs on how it aligns new characters.
            if part.get("prepend_scheme") == "first" and number > 1 and normalizers:
                raise unsupported("prepend_scheme 'first' after a normalizer and a pre-tokenizer")
        if isolate_symbols and self._symbols[0]:
            self.contextual = True
            self._add(charsmap.isolate_symbols, first=self._symbols)
        if mark_ends:
            self._add(split.mark_ends)
        #: Whether there is nothing but Unicode's normal forms, lower-casing, patterns and bytes.
        self.only_patterns = not self.contextual and _WITH_PATTERNS.issuperset(self._kernels)
        steps = np.array(self._rows, np.int64).reshape(-1, op.N_COLUMNS)
        #: The classes, steps and data, as kernels take them.
        self.arrays = ch.characters().classes, steps, np.concatenate(self._arrays)
        self._arrays = []

    def without_splits(self) -> Self:
        """Return the program less the steps of `splits`."""
        (classes, steps, data), program = self.arrays, copy.copy(self)
        program.arrays = classes, np.delete(steps, self._split_rows, axis=0), data
        return program

    def cells(self, text: Array, starts: Array, ends: Array, places: Array) -> tuple[Array, Array]:
        """Return the cells of slices of UTF-8, each slice's closed by a boundary, and offsets."""
        lengths, bounds = ends - starts, np.zeros(len(starts) + 1, np.int64)
        growth = 2
        while True:
            work = np.empty((2, 4 * growth * int(lengths.max(initial=0)) + 256), np.int64)
            out = np.empty(growth * (int(lengths.sum()) + len(starts)), np.int64)
            n = op.prepare(text, starts, ends, places, *self.arrays, work, out, bounds)
            if n != NO_ROOM:
                return out[:n], bounds
            growth *= 2
            check_growth(growth)

    def cells_of(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """Return the `cells` of whole texts."""
        text, offsets = utf8_many(texts)
        return self.cells(text, offsets[:-1], offsets[1:], np.full(len(texts), op.WHOLE_TEXT))

    @staticmethod
    def _find(role: str, known: dict[str, Any], part: Settings) -> Callable[..., None]:
        if part.get("type") not in known:
            raise unsupported(f"the {role} {part.get('type')}")
        return known[part["type"]]

    def _add(
        self,
        kernel: Any,
        a: int = 0,
        b: int = 0,
        *,
        first: Any = (),
        second: Any = (),
        trigger: int = 0,
        place: int = 0,
    ) -> None:
        """Append a step, compiling its kernel if need be. A string stands for its code points."""
        bounds = [sum(map(len, self._arrays))]
        for values in (first, second):
            points = code_points(values) if isinstance(values, str) else values
            self._arrays.append(np.asarray(points, np.int64))
            bounds.append(bounds[-1] + len(points))
        address = op.CHECK_END if kernel is None else address_of(kernel, STEP)
        # Marked cells hold no valid symbols, so their classes are not looked up.
        normalizes = self._normalizing and kernel not in _MARKING
        self._rows.append([address, trigger, place, normalizes, a, b, *bounds])
        self._kernels.append(kernel)

    def _check_end(self) -> None:
        self._add(None)

    def _map(self, name: str) -> None:
        mask = ch.MAP_FLAGS[name]
        self._add(normalize.look_up, mask, first=ch.characters().tables[name], trigger=mask)

    def _substitute(self, mask: int, template: Sequence[int] = ()) -> None:
        self._add(normalize.substitute, mask, first=template, trigger=mask)

    def _mark_matches(self, pattern: Settings) -> Automaton | None:
        """Add the step that finds a pattern's matches, and return its automaton if it has one."""
        string, expression = read_settings(pattern, String="", Regex="")
        if not string and not expression:
            raise unsupported("an empty pattern")
        expression = expression or re.sub(r"(\W)", r"\\\1", string)
        try:
            automaton = compile_pattern(expression)
        except NotCompilable as construct:
            self._matchers.append(BacktrackingMatcher(expression))
            self._add(matching.mark_matches_in_python, self._matchers[-1].address)
            self.local = False
            message = (
                f"the pattern {expression!r:.200} cannot be compiled into tables because of "
                f"{construct}, so the regex module runs it, which is much slower"
            )
            warnings.warn(message, NlpextWarning, stacklevel=2)
            return None
        classes, transitions, first_row = automaton.kernel_tables()
        self._add(matching.mark_matches, first_row, first=classes, second=transitions)
        return automaton

    def _normal_form(self, part: Settings) -> None:
        read_settings(part)
        self._map("nfkd" if "K" in part["type"] else "nfd")
        self._add(normalize.reorder, trigger=ch.COMBINING_CLASS)
        if part["type"].endswith("C"):
            self._add(
                normalize.compose, first=ch.characters().tables["compose"], trigger=ch.COMPOSES
            )

    def _lowercase(self, part: Settings) -> None:
        read_settings(part)
        self._map("lower")

    def _strip_accents(self, part: Settings) -> None:
        read_settings(part)
        self._substitute(ch.COMBINING)

    def _bert(self, part: Settings) -> None:
        clean, chinese, accents, lowercase = read_settings(
            part, clean_text=True, handle_chinese_chars=True, strip_accents=None, lowercase=True
        )
        if clean:
            self._substitute(ch.CONTROL)
            self._substitute(ch.SPACE, [_BLANK])
        if chinese:
            self._substitute(ch.IDEOGRAPH, [_BLANK, _ITSELF, _BLANK])
        if lowercase if accents is None else accents:
            self._normal_form({"type": "NFD"})
            self._substitute(ch.ACCENT)
        if lowercase:
            self._map("lower")

    def _translate(self, part: Settings) -> None:
        """Replace single characters by strings. ``tokenizer.json`` has no such normalizer."""
        rows = {ord(char): text for char, text in read_settings(part, table={})[0].items()}
        classes = ch.characters().classes[list(rows)]
        if _BLANK in rows or not classes.all() or max(map(len, rows.values())) > _MAX_TRANSLATION:
            raise unsupported("this table of Translate")
        mask, self.contextual = int(np.bitwise_or.reduce(classes)), True
        self._add(normalize.look_up, mask, first=ch.lookup_table(rows), trigger=mask)

    def _replace(self, part: Settings) -> None:
        pattern, content = read_settings(part, pattern={}, content="")
        is_run = pattern.get("Regex") in _SPACE_RUNS
        string = _SPACE_RUNS[pattern["Regex"]] if is_run else pattern.get("String")
        stays_space, self.contextual = content in (" ", chr(MARKER)), True
        if string:
            if self._spaces & set(string):
                self.local &= not string.strip(" ") and stays_space
            self._add(normalize.replace, is_run, first=string, second=content)
        else:
            self._check_end()
            if dfa := self._mark_matches(pattern):
                lefts, spaces = map(dfa.classes_in, (word_characters(), self._space_set()))
                self.local &= bool(dfa.uncrossed[np.ix_(lefts, spaces)].all())
                self.local &= stays_space or not dfa.targets[dfa.start, spaces].any()
            self._add(matching.replace_matches, first=content)
        self._spaces |= {content} if stays_space else set()

    def _space_set(self) -> Array:
        return sets.of("".join(self._spaces))

    def _strip(self, part: Settings) -> None:
        left, right, only = read_settings(part, strip_left=True, strip_right=True, only=None)
        point, self.contextual = ord(only) if only else _NO_POINT, True
        if left:
            self._add(normalize.trim, point, True, place=op.FIRST)
        self._check_end()
        if right:
            self._add(normalize.trim, point, False, place=op.LAST)

    def _prepend(self, part: Settings) -> None:
        self.contextual = True
        self._check_end()
        self._add(normalize.prepend, first=read_settings(part, prepend="")[0], place=op.FIRST)

    def _precompiled(self, part: Settings) -> None:
        encoded, longest = read_settings(part, precompiled_charsmap="", longest=False)
        if encoded:
            rules, self.contextual = charsmap.rule_table(base64.b64decode(encoded)), True
            self.local &= not charsmap.reads_on_past_space(rules[1 : 1 + rules[0]])
            self._add(charsmap.apply_rules, longest, first=rules, second=self._symbols)

    def _split_at(self, mask: int, behaviour: int, point: int = _NO_POINT) -> None:
        self._add(split.split_at, mask, behaviour, first=[point], trigger=mask)

    def _split_by(self, pattern: Settings, behaviour: int, invert: bool = False) -> None:
        automaton = self._mark_matches(pattern)
        self._add(matching.split_at_matches, first=split_actions(behaviour, invert))
        if automaton and behaviour in (ISOLATED, REMOVED):
            safety = automaton.cut_safety(drops_gaps=behaviour == REMOVED and invert)
            self.splits.append(
                Split(automaton, safety, self._space_set(), invert or behaviour != REMOVED)
            )
            self._split_rows += [len(self._rows) - 2, len(self._rows) - 1]
        else:
            self.local = False

    def _mark_starts(self, marker: int, only_first: bool = False) -> None:
        self.contextual = True
        self._add(split.mark_starts, marker, only_first, place=op.OPENING * only_first)

    def _by_class(self, part: Settings) -> None:
        read_settings(part)
        self._split_at(ch.SPACE, REMOVED)
        if part["type"] == "BertPreTokenizer":
            self._split_at(ch.PUNCTUATION, ISOLATED)
        elif part["type"] == "Whitespace":
            self._split_at(ch.WORD, CONTIGUOUS)

    def _punctuation(self, part: Settings) -> None:
        self._split_at(ch.PUNCTUATION, _behaviour(*read_settings(part, behavior="Isolated")))

    def _digits(self, part: Settings) -> None:
        (individual,) = read_settings(part, individual_digits=False)
        self._split_at(ch.DIGIT, ISOLATED if individual else CONTIGUOUS)

    def _delimiter(self, part: Settings) -> None:
        self._split_at(0, REMOVED, ord(*read_settings(part, delimiter=" ")))

    def _split(self, part: Settings) -> None:
        pattern, name, invert = read_settings(part, pattern={}, behavior="Isolated", invert=False)
        if len(pattern.get("String", "")) == 1 and not invert:
            self._split_at(0, _behaviour(name), ord(pattern["String"]))
        else:
            self._split_by(pattern, _behaviour(name), invert)

    def _byte_level(self, part: Settings) -> None:
        space, _, use_pattern = read_settings(
            part, add_prefix_space=True, trim_offsets=True, use_regex=True
        )
        if space:
            self._mark_starts(_BLANK)
        if use_pattern:
            self._split_by({"Regex": published.GPT2}, ISOLATED)
        self._add(split.to_bytes)

    def _split_bytes(self, part: Settings) -> None:
        """Add a pre-tokenizer after ``ByteLevel``, as Falcon has. Those for digits work."""
        self.contextual = True
        if part["type"] == "Digits":  # a byte is a digit just if its letter in `BYTE_ALPHABET` is
            self._digits(part)
        elif part["type"] == "Split" and _ASCII_DIGITS.fullmatch(part["pattern"].get("Regex", "")):
            self._split(part)
        else:
            raise unsupported(f"the pre-tokenizer {part['type']} after ByteLevel")

    def _metaspace(self, part: Settings) -> None:
        marker, scheme, splits = metaspace_settings(part)
        self._add(normalize.replace, first=" ", second=marker)
        self._spaces, self.contextual = self._spaces - {" "} | {marker}, True
        if scheme != "never":
            self._mark_starts(ord(marker), scheme == "first")
        if splits:
            self._split_at(0, WITH_NEXT, ord(marker))


_NORMALIZERS = {
    **dict.fromkeys(["NFC", "NFD", "NFKC", "NFKD"], Program._normal_form),
    "BertNormalizer": Program._bert,
    "Lowercase": Program._lowercase,
    "Precompiled": Program._precompiled,
    "Prepend": Program._prepend,
    "Replace": Program._replace,
    "Strip": Program._strip,
    "StripAccents": Program._strip_accents,
    "Translate": Program._translate,
}
_DROP_SPACES = ("BertPreTokenizer", "Whitespace", "WhitespaceSplit")
_SPLITTERS = {
    **dict.fromkeys(_DROP_SPACES, Program._by_class),
    "ByteLevel": Program._byte_level,
    "CharDelimiterSplit": Program._delimiter,
    "Digits": Program._digits,
    "Metaspace": Program._metaspace,
    "Punctuation": Program._punctuation,
    "Split": Program._split,
}


def check_growth(times: float) -> None:
    """Stop buffers from growing without end for rules that multiply the text."""
    if times > MAX_GROWTH:
        raise LimitError(f"normalisation makes the text over {MAX_GROWTH} times as long")


def metaspace_settings(part: Settings) -> tuple[str, str, bool]:
    """Return the marker, when it is put first, and whether it splits, in old files or new."""
    marker, scheme, splits, prefixed, _ = read_settings(
        part,
        replacement=chr(MARKER),
        prepend_scheme="always",
        split=True,
        add_prefix_space=True,
        str_rep=None,
    )
    if scheme not in ("always", "first", "never"):
        raise unsupported(f"the prepend_scheme {scheme!r}")
    return marker, scheme if prefixed else "never", splits


def _behaviour(name: str) -> int:
    if name not in BEHAVIOURS:
        raise unsupported(f"the behavior {name!r}")
    return BEHAVIOURS.index(name)
