"""The segmenter in spaCy: as a pipeline's tokenizer, or as a pipe that cuts a Doc anew."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..core.errors import NlpextError
from ..pipeline.base import EngineHolder
from .cutter import MODES
from .model import Segmenter

_ANNOTATIONS = [SENT_START, TAG, POS, MORPH, LEMMA, DEP, ENT_IOB, ENT_TYPE]


def make_doc(vocab: Vocab, text: str, words: list[str]) -> Doc:
    """Build the Doc of a cut text. As in spaCy, one space after a word belongs to that word."""
    if " " not in text:
        return Doc(vocab, words, [False] * len(words))
    tokens: list[str] = []
    spaces: list[bool] = []
    for word in words:
        if word[0] == " " and tokens and not spaces[-1]:
            spaces[-1] = True
            word = word[1:]
        if word:
            tokens.append(word)
            spaces.append(False)
    return Doc(vocab, tokens, spaces)


class SegmenterHolder(EngineHolder[Segmenter]):
    """What the tokenizer and the pipe share. A setting of None leaves the model's own."""

    engine_class = Segmenter
    task = "segmenter"
    bundled_lang = "zh"

    def __init__(self, vocab: Vocab, mode: str | None, protect: bool | None) -> None:
        if mode is not None and mode not in MODES:
            raise NlpextError(f"the mode must be one of {', '.join(MODES)}, got {mode!r}")
        self.vocab = vocab
        self._mode, self._protect = mode, protect
        self._segmenter: Segmenter | None = None

    @property
    def _engine(self) -> Segmenter | None:
        return self._segmenter

    @_engine.setter
    def _engine(self, segmenter: Segmenter | None) -> None:
        """Set the model, and apply the config's settings to it."""
        if segmenter is not None:
            segmenter.mode = self._mode or segmenter.mode
            segmenter.protect = segmenter.protect if self._protect is None else self._protect
        self._segmenter = segmenter

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        adapt: bool = False,
        model: Path | None = None,
        words: list[str] | Path | None = None,
        user_words: list[str] | Path | None = None,
        encoding: str = "utf-8",
        settings: dict[str, Any] | None = None,
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str | None = None,
    ) -> None:
        """Build the model from what is named here, never from `get_examples`.

        `model` is a saved segmenter to start from, `data` is segmented text to train on or to
        `adapt` to, and `words` is the dictionary, or with `data` the background word list.
        spaCy passes the pkuseg settings to any tokenizer of a Chinese pipeline.
        """
        from .corpus import read_sentences
        from .word_lists import read_word_list

        def listed(source: list[str] | Path) -> Any:
            return source if isinstance(source, list) else read_word_list(source, encoding)

        if words is not None and (adapt or model is not None):
            raise NlpextError("words starts a new model: to add to one, give user_words instead")
        if model is not None:
            self.engine = Segmenter.from_disk(model)
        earlier = self._segmenter.user_words if self._segmenter else {}
        if data is not None and (adapt or model is not None):
            self.engine = self.engine.adapt(read_sentences(data, encoding), **settings or {})
        elif data is not None:
            self.engine = Segmenter.train(
                read_sentences(data, encoding),
                background=None if words is None else listed(words),
                protect=self._protect,
                **settings or {},
            )
        elif words is not None:
            self.engine = Segmenter.from_words(listed(words))
        if earlier:
            self.engine.add_words(earlier)
        if user_words is not None:
            self.engine.add_words(listed(user_words))

    def add_word(self, word: str) -> None:
        """Keep a word whole from now on. It is saved with the pipeline."""
        self.engine.add_word(word)

    def remove_word(self, word: str) -> None:
        """Stop giving a word."""
        self.engine.remove_word(word)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Return spaCy's ``token_p``, ``token_r``, ``token_f`` and ``token_acc``."""
        return Scorer.score_tokenization(examples)


class SegmenterTokenizer(SegmenterHolder):
    """``spacy-nlpext.Segmenter.v1``."""

    def __call__(self, text: str) -> Doc:
        return make_doc(self.vocab, text, (self._segmenter or self.engine).cut(text))

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Tokenize a stream a batch at a time, which ``nlp.pipe`` does not do."""
        for batch in minibatch(texts, batch_size):
            for text, words in zip(batch, self.engine.cut_many(batch), strict=True):
                yield make_doc(self.vocab, text, words)


def use_segmenter(nlp: Language, segmenter: Segmenter | None = None) -> Language:
    """Make the segmenter a pipeline's tokenizer, in its config too, so that it is saved with it.

    Args:
        nlp: The pipeline, such as ``zh_core_web_sm``. Its components stay as they are.
        segmenter: By default the bundled Chinese model.

    Returns:
        The same pipeline.

    Example:
        >>> import spacy
        >>> from spacy_nlpext import use_segmenter
        >>> nlp = use_segmenter(spacy.blank("zh"))
        >>> [token.text for token in nlp("研究生命的起源")]
        ['研究', '生命', '的', '起源']
    """
    tokenizer = SegmenterTokenizer(nlp.vocab, None, None)
    tokenizer.engine = segmenter or tokenizer.default_engine()
    nlp.tokenizer, config = tokenizer, nlp.config
    config["nlp"]["tokenizer"] = {"@tokenizers": "spacy-nlpext.Segmenter.v1"}
    config["initialize"]["tokenizer"] = {}
    return nlp


class SegmenterPipe(SegmenterHolder, Pipe):
    """``nlpext_segmenter``. It builds a new Doc, since retokenizing is superlinear."""

    def __init__(self, vocab: Vocab, name: str, mode: str | None, protect: bool | None) -> None:
        super().__init__(vocab, mode, protect)
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        if _is_annotated(doc):
            raise NlpextError(
                f"{self.name!r} replaces the tokens, and this Doc's token or span annotations "
                "would be lost: add it with first=True, or use it as the tokenizer"
            )
        text = doc.text
        cut = make_doc(self.vocab, text, self.engine.cut(text))
        cut.cats, cut.user_data, cut._context = doc.cats, doc.user_data, doc._context
        cut.user_hooks, cut.sentiment = doc.user_hooks, doc.sentiment
        cut.user_span_hooks, cut.user_token_hooks = doc.user_span_hooks, doc.user_token_hooks
        return cut

    def update(self, examples: Iterable[Example], **_: Any) -> dict[str, float]:
        """Raise unless this pipe annotates in training: later pipes would see other tokens."""
        # `Language.update` does not tell a pipe whether it annotates, so its argument is read.
        frame = inspect.currentframe()
        if frame and frame.f_back and self.name not in frame.f_back.f_locals.get("annotates", ()):
            raise NlpextError(
                f"the components after {self.name!r} would be trained on other tokens than they "
                f'run on: set annotating_components = ["{self.name}"] under [training], or use '
                "the tokenizer spacy-nlpext.Segmenter.v1"
            )
        return {}


def read_examples(nlp: Language, *, path: Path | None, encoding: str) -> Iterator[Example]:
    """Yield an example for each sentence of segmented text, and none without a file."""
    from .corpus import read_sentences

    for words in read_sentences(path, encoding) if path else ():
        text = "".join(words)
        yield Example(nlp.make_doc(text), make_doc(nlp.vocab, text, words))


def _is_annotated(doc: Doc) -> bool:
    values = doc.to_array(_ANNOTATIONS)
    values[:1, 0] = 0  # the first token always starts a sentence
    # The value of a token's or span's extension is kept under ("._.", name, start, …).
    keys = [key for key in doc.user_data if isinstance(key, tuple) and key[:1] == ("._.",)]
    has_extensions = any(key[2] is not None for key in keys)
    return bool(values.any() or any(doc.spans.values()) or doc.tensor.size or has_extensions)
