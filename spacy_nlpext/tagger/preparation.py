"""Fitting the shipped pipeline to a treebank, before anything is trained."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

from spacy.language import Language
from spacy.pipeline import DependencyParser, EditTreeLemmatizer
from spacy.tokenizer import Tokenizer

from ..core.errors import DataError, NlpextError
from ..formats.conllu import Sentence
from .corpus import Treebank, as_written

#: What can be learned: the factory that does it, and the columns that it needs one of.
HEADS = {
    "upos": ("morphologizer", ("upos", "feats")),
    "xpos": ("tagger", ("xpos",)),
    "lemmas": ("trainable_lemmatizer", ("lemma",)),
    "dependencies": ("parser", ("head",)),
}

_SPLITTER = "nlpext_sentences"
_MIN_COUNT = 2
# From a larger treebank, a new segmenter cuts better than the bundled one does once adapted.
_MAX_ADAPTED_WORDS = 50_000
# A label may be dropped as rare only if it is seen less than once in so many words.
_WORDS_PER_RARE_COUNT = 20_000


def prepare(
    nlp: Language, treebank: Treebank, learn: str | None, then: Callable[[Language], object] | None
) -> None:
    """Keep the heads that have something to learn, and teach the tokenizer the treebank's cuts."""
    sentences = [sentence for document in treebank.documents for sentence in document]
    if sentences:
        _choose_heads(nlp, sentences, learn)
        _fit_heads(nlp, sum(len(sentence.words) for sentence in sentences))
        _fit_tokenizer(nlp, sentences)
    if then is not None:
        then(nlp)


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


def _fit_tokenizer(nlp: Language, sentences: list[Sentence]) -> None:
    tokenizer: Any = nlp.tokenizer
    if isinstance(tokenizer, Tokenizer):
        for text, words in special_cases(tokenizer, sentences).items():
            tokenizer.add_special_case(text, [{"ORTH": word} for word in words])
    elif getattr(tokenizer, "task", None) == "segmenter":
        settings = nlp.config.interpolate()["initialize"]["tokenizer"]
        if not any(settings.get(source) for source in ("data", "model", "words")):
            is_large = sum(len(sentence.words) for sentence in sentences) > _MAX_ADAPTED_WORDS
            fit = tokenizer.engine.train if is_large else tokenizer.engine.adapt
            tokenizer.engine = fit(map(_chinese_words, sentences))


def _chinese_words(sentence: Sentence) -> Iterator[str]:
    """Yield the words, and spaces between Latin ones only: any other would give the answer."""
    before = ""
    for run in _unspaced_runs(as_written(sentence)):
        if before and (before + run[0][0]).isascii():
            yield " "
        yield from run
        before = run[-1][-1]


def _choose_heads(nlp: Language, sentences: list[Sentence], learn: str | None) -> None:
    words = [word for sentence in sentences for word in sentence.words]
    given = {
        name
        for name, (_, columns) in HEADS.items()
        if any(getattr(word, column) is not None for column in columns for word in words)
    }
    wanted = set((learn or "").lower().replace(",", " ").split()) or given
    if unknown := wanted - HEADS.keys():
        raise NlpextError(f"cannot learn {min(unknown)!r}: choose among {', '.join(HEADS)}")
    if not wanted or wanted - given:
        missing = " or ".join(name for name in HEADS if name in (wanted - given or HEADS))
        raise DataError(
            f"there are no {missing} to learn: the columns are blank", sentences[0].path
        )
    idle = {factory for name, (factory, _) in HEADS.items() if name not in wanted}
    factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
    for name, factory in factories.items():
        if factory in idle:
            nlp.remove_pipe(name)
    if "parser" in idle and not {"senter", "sentencizer", _SPLITTER} & {*factories.values()}:
        nlp.add_pipe(_SPLITTER)


def _fit_heads(nlp: Language, n_words: int) -> None:
    """A small treebank has to keep the lemmas and relations that it shows only once."""
    most = 1 + n_words // _WORDS_PER_RARE_COUNT
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, EditTreeLemmatizer):
            pipe.min_tree_freq = min(pipe.min_tree_freq, most)
        elif isinstance(pipe, DependencyParser):
            pipe.cfg["min_action_freq"] = min(pipe.cfg["min_action_freq"], most)
