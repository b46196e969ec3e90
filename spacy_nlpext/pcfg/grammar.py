"""`Grammar`: a written or trained PCFG that parses, scores and samples sentences."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from ..bundled import bundled_model
from ..core.arrays import batches
from ..core.container import MAGIC
from ..core.errors import LimitError, NlpextError, NlpextWarning
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.threads import map_batches, one_blas_thread
from ..formats.files import name_of, naming, open_bytes, read_text
from .bare_words import limit_stand_ins, rules_without_stand_ins, tree_without_stand_ins
from .dependencies import N_CANDIDATES, Dependencies
from .exact.counted import CountedParser
from .exact.written import WrittenParser
from .latent.model import LatentParser
from .parser import Parser, Sentences
from .pieces import join_trees, split_sentence
from .rule_text import read_rules, write_rules
from .rules import RuleSet
from .scripts import is_foreign
from .settings import Settings
from .tree import Tree
from .treebank import clean_trees, read_treebank

if TYPE_CHECKING:
    from .checks import Check

T = TypeVar("T")

#: Training data with one of these endings is a grammar to load, not a treebank.
GRAMMAR_SUFFIXES = (".pcfg", ".cfg", ".nlpext")
MAX_TREES = 100_000
_BATCH_WORDS = 2_000
_PARSERS: dict[str, type[Parser]] = {
    "written": WrittenParser,
    "counted": CountedParser,
    "latent": LatentParser,
}


class Grammar(Stored):
    """A probabilistic context-free grammar. Get one from `default`, `from_text` or `train`.

    Example:
        >>> grammar = Grammar.from_text("S -> 'a' S [0.25] | 'b' [0.75]")
        >>> print(grammar.parse(["a", "b"]))
        (S a (S b))
    """

    kind = "pcfg"

    def __init__(
        self,
        parser: Parser,
        dependencies: Dependencies | None = None,
        has_bare_words: bool = False,
        lang: str | None = None,
    ) -> None:
        self._parser, self._dependencies = parser, dependencies
        self._has_bare_words = has_bare_words
        #: The language of a bundled grammar; None for any other.
        self.lang = lang
        #: Code points that are read as others, such as Traditional characters as Simplified ones.
        self.variants: dict[int, int] = {}

    @classmethod
    def default(cls, lang: str = "en") -> Self:
        """Return the bundled grammar for a language.

        Args:
            lang: ``"en"``, or ``"zh"`` for Simplified and Traditional Chinese.
        """
        grammar = cls.from_disk(bundled_model("pcfg", lang))
        grammar.lang = lang
        return grammar

    @classmethod
    def from_text(cls, rules: str) -> Self:
        """Return a written grammar.

        Args:
            rules: Rules in NLTK's format, such as ``S -> NP VP [1.0]``.
        """
        return cls(WrittenParser(read_rules(rules)))

    @classmethod
    def from_file(cls, path: PathLike, encoding: str = "utf-8") -> Self:
        """Return the grammar in a file or a folder.

        Args:
            path: Rules in NLTK's format, a file that `to_disk` saved, or a pipeline's folder.
            encoding: The encoding of text files.
        """
        if Path(path).is_dir():
            return cls.from_disk(path)
        with open_bytes(path) as file:
            if file.read(len(MAGIC)) == MAGIC:
                return cls.from_bytes(MAGIC + file.read())
        rules = read_rules(read_text(path, encoding), name_of(path))
        with naming(path):
            return cls(WrittenParser(rules))

    @classmethod
    @one_blas_thread
    def train(cls, trees: Iterable[Tree | str], **settings: Any) -> Self:
        """Return a grammar learned from trees.

        Args:
            trees: Our trees, NLTK's, or strings of brackets.
            **settings: The options of ``nlpext train pcfg``, such as ``method`` and ``encoder``.
        """
        chosen = Settings(**settings)
        cleaned = clean_trees(trees)
        has_bare_words = limit_stand_ins(cleaned)
        parser: Parser
        if chosen.method == "latent":
            parser = LatentParser.train(cleaned, chosen)
        else:
            parser = CountedParser.train(cleaned, *chosen.orders)
        dependencies = Dependencies.train(cleaned) if chosen.lexicalize else None
        return cls(parser, dependencies, has_bare_words)

    @classmethod
    def train_file(cls, path: PathLike, encoding: str = "utf-8", **settings: Any) -> Self:
        """Return a grammar learned from a treebank.

        Args:
            path: A Penn-style file, or a folder of them.
            encoding: The encoding of text files.
            **settings: As for `train`.
        """
        return cls.train(read_treebank(path, encoding), **settings)

    def parse(self, words: Sequence[str]) -> Tree | None:
        """Parse one sentence.

        Args:
            words: The sentence's words.

        Returns:
            The best tree. None means a sentence outside a written grammar, or no words.
        """
        return self.parse_many([words])[0]

    def parse_many(self, sentences: Iterable[Sequence[str]], threads: int = 1) -> list[Tree | None]:
        """Return what `parse` gives for each sentence, in order, and faster.

        Args:
            sentences: A list of words for each sentence.
            threads: How many threads to work on.
        """
        found = self._map(lambda batch: self._best_trees(batch, 1), sentences, threads)
        return [trees[0] if trees else None for trees in found]

    def parse_k_best(self, words: Sequence[str], k: int) -> list[Tree]:
        """Return a sentence's best trees, best first.

        Args:
            words: The sentence's words.
            k: The most trees to give.
        """
        if k < 1:
            raise NlpextError(f"k must be at least 1, got {k}")
        if k > MAX_TREES:
            raise LimitError(f"k may be at most {MAX_TREES:,}, got {k:,}")
        return self._map(lambda batch: self._best_trees(batch, k), [words], 1)[0]

    def sentence_log_prob(self, words: Sequence[str]) -> float:
        """Return the natural log of the sum over a sentence's trees; -inf if it has none.

        Args:
            words: The sentence's words.
        """
        return self.sentence_log_prob_many([words])[0]

    def sentence_log_prob_many(
        self, sentences: Iterable[Sequence[str]], threads: int = 1
    ) -> list[float]:
        """Return `sentence_log_prob` for each sentence, in order.

        Args:
            sentences: A list of words for each sentence.
            threads: How many threads to work on.
        """

        def work(batch: Sentences) -> list[float]:
            found = self._by_pieces(self._parser.log_probs, batch)
            return [sum(scores) if scores else -math.inf for scores in found]

        return self._map(work, sentences, threads)

    def sample(self, seed: int | None = None) -> Tree:
        """Return a random tree. Its ``leaves()`` are a sentence.

        Args:
            seed: The same seed gives the same result.
        """
        return self.sample_many(1, seed)[0]

    def sample_many(self, n: int, seed: int | None = None) -> list[Tree]:
        """Return random trees.

        Args:
            n: How many.
            seed: The same seed gives the same result.
        """
        return list(islice(self._rule_set.samples(seed), n))

    def is_foreign(self, text: str) -> bool:
        """Return whether this is a bundled grammar, and a text is in another script.

        Args:
            text: The text to be parsed.
        """
        return is_foreign(text, self.lang)

    def check(self) -> "Check":
        """Return a report of rules that do not sum to one, useless symbols, and inconsistency."""
        from .checks import check

        return check(self._rule_set)

    def to_text(self) -> str:
        """Return the rules in NLTK's format. A treebank grammar's cover only the words seen."""
        return write_rules(self._rule_set)

    def to_record(self) -> Record:
        name = next(name for name, kind in _PARSERS.items() if isinstance(self._parser, kind))
        record = Record({"type": name, "bare_words": self._has_bare_words, "lang": self.lang})
        record.add_part("parser", self._parser.to_record())
        if self.variants:
            record.arrays["variants"] = np.array(list(self.variants.items()), np.int32)
        if self._dependencies is not None:
            record.add_part("dependencies", self._dependencies.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        parser = _PARSERS[record.meta["type"]].from_record(record.part("parser"))
        dependencies = None
        if "dependencies" in record.meta:
            dependencies = Dependencies.from_record(record.part("dependencies"))
        lang = record.meta.get("lang")
        grammar = cls(parser, dependencies, bool(record.meta.get("bare_words")), lang and str(lang))
        if "variants" in record.arrays:
            pairs = record.array("variants", np.int32, (None, 2), within=(0, sys.maxunicode + 1))
            grammar.variants = dict(pairs.tolist())
        return grammar

    @cached_property
    def _rule_set(self) -> RuleSet:
        rules = self._parser.rule_set()
        return rules_without_stand_ins(rules) if self._has_bare_words else rules

    def _map(
        self, work: Callable[[Sentences], list[T]], sentences: Iterable[Sequence[str]], threads: int
    ) -> list[T]:
        grouped = batches(map(self._checked, sentences), _BATCH_WORDS)
        return list(chain.from_iterable(map_batches(work, grouped, threads)))

    def _best_trees(self, sentences: Sentences, k: int) -> list[list[Tree]]:
        found = self._by_pieces(lambda pieces: self._ranked(pieces, k), sentences)
        joined = [join_trees(pieces, self._parser.top_label) for pieces in found]
        if self.variants:
            pairs = zip(joined, sentences, strict=True)
            joined = [[tree.with_leaves(words) for tree in trees] for trees, words in pairs]
        if self._has_bare_words:
            return [list(map(tree_without_stand_ins, trees)) for trees in joined]
        return joined

    def _ranked(self, sentences: Sentences, k: int) -> list[list[Tree]]:
        parser, dependencies = self._parser, self._dependencies
        found = parser.best_trees(sentences, k if dependencies is None else max(k, N_CANDIDATES))
        if dependencies is not None:
            found = [dependencies.rescore(trees, parser.dependency_weight) for trees in found]
        return [[candidate.tree for candidate in candidates[:k]] for candidates in found]

    def _by_pieces(
        self, work: Callable[[Sentences], list[T]], sentences: Sentences
    ) -> list[list[T]]:
        """Return the results of each sentence's pieces: one, unless it is empty or very long."""
        if self.variants:
            sentences = [[word.translate(self.variants) for word in words] for words in sentences]
        pieces = [split_sentence(words, self._parser.max_piece_length) for words in sentences]
        grouped = batches(chain.from_iterable(pieces), _BATCH_WORDS)
        results = chain.from_iterable(map(work, grouped))
        return [list(islice(results, len(group))) for group in pieces]

    def _checked(self, sentence: Sequence[str]) -> list[str]:
        if isinstance(sentence, (str, bytes)):
            raise TypeError("expected a list of words, got a string: split it into words first")
        words = list(map(str, sentence))
        if self.is_foreign("".join(words)):
            cause = (
                f"the bundled grammar is for {self.lang!r}, so its tree for a sentence in another "
                "script means nothing: train one with 'nlpext train pcfg TREEBANK --lang CODE'"
            )
            warnings.warn(cause, NlpextWarning, stacklevel=2)
        return words
