"""Fitting the shipped pipeline to a treebank, before anything is trained."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..core.conllu import Sentence
from ..core.errors import DataError
from .corpus import Treebank, as_written

#: The columns that each of spaCy's factories learns from.
COLUMNS = {
    "tagger": ("xpos",),
    "morphologizer": ("upos", "feats"),
    "trainable_lemmatizer": ("lemma",),
    "parser": ("head",),
}

_MIN_COUNT = 2


def prepare(nlp: Language, treebank: Treebank, then: Callable[[Language], object] | None) -> None:
    """Drop the heads that have nothing to learn, and teach the tokenizer the treebank's cuts."""
    sentences = [sentence for document in treebank.documents for sentence in document]
    if sentences:
        _drop_idle_heads(nlp, sentences)
        if isinstance(nlp.tokenizer, Tokenizer):
            for text, words in special_cases(nlp.tokenizer, sentences).items():
                nlp.tokenizer.add_special_case(text, [{"ORTH": word} for word in words])
    if then is not None:
        then(nlp)


def has_column(sentences: Iterable[Sentence], column: str) -> bool:
    """Say whether any word has a value in a column."""
    return any(getattr(word, column) is not None for s in sentences for word in s.words)


def special_cases(tokenizer: Tokenizer, sentences: list[Sentence]) -> dict[str, tuple[str, ...]]:
    """Return the treebank's cuts of the strings that the tokenizer mostly cuts otherwise."""
    wrong: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    runs = Counter(run for sentence in sentences for run in _unspaced_runs(as_written(sentence)))
    right: Counter[str] = Counter()
    for run, count in runs.items():
        text = "".join(run)
        if len(text.split()) > 1:
            continue
        gold = [0, *accumulate(map(len, run))]
        own = {token.idx for token in tokenizer(text)} | {len(text)}
        if own == set(gold):
            right[text] += count * (len(run) > 1)
        for start, end in pairwise(cut for cut in gold if cut in own):
            words = run[gold.index(start) : gold.index(end)]
            if len(words) > 1 or any(start < cut < end for cut in own):
                wrong[text[start:end]][words] += count
            else:
                right[words[0]] += count
    cases = {}
    for text, cuts in wrong.items():
        [(words, count)] = cuts.most_common(1)
        if count >= _MIN_COUNT and count > right[text] + cuts.total() - count:
            cases[text] = words
    return cases


def _unspaced_runs(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    spaces = [*sentence.spaces()[:-1], True]
    ends = [i + 1 for i, space in enumerate(spaces) if space]
    for start, end in pairwise([0, *ends]):
        yield tuple(word.form for word in sentence.words[start:end])


def _drop_idle_heads(nlp: Language, sentences: list[Sentence]) -> None:
    heads = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
    heads = {name: factory for name, factory in heads.items() if factory in COLUMNS}
    idle = [
        name
        for name, factory in heads.items()
        if not any(has_column(sentences, column) for column in COLUMNS[factory])
    ]
    if len(idle) == len(heads):
        cause = "there is nothing to learn: the columns for lemmas, tags and heads are all blank"
        raise DataError(cause, sentences[0].path)
    for name in idle:
        nlp.remove_pipe(name)
