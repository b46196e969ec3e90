"""The ``nlpext_stems`` pipe: Snowball's stemmers, through PyStemmer."""

from collections.abc import Sequence

import Stemmer
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc

from ...core.errors import NlpextError
from ...pipeline.base import Annotator
from ...pipeline.results import ResultKind

RESULTS = ResultKind(
    "stems",
    doc={"stems": lambda stems, _: list(stems)},
    span={"stems": lambda stems, span: list(stems[span.start : span.end])},
    token={"stem": lambda stems, token: stems[token.i]},
)

# Chinese words do not inflect, and the English ones among them do.
_ALGORITHMS = {"nb": "norwegian", "nn": "norwegian", "zh": "english"}
_TURKISH = ("turkish", "tr", "tur")
_DOTTED = str.maketrans("Iİ", "ıi")
_MAX_CACHED_STEMS = 200_000


class Stems(Annotator):
    """Writes ``token._.stem``, the stem of the token in lower case."""

    results = RESULTS
    uses_blas = False

    def __init__(self, nlp: Language, name: str, algorithm: str | None) -> None:
        super().__init__(nlp, name)
        lang = nlp.lang or ""
        self.algorithm = (algorithm or _ALGORITHMS.get(lang, lang)).lower()
        try:
            Stemmer.Stemmer(self.algorithm)
        except (KeyError, UnicodeError):
            raise NlpextError(
                f"there is no stemmer for {self.algorithm!r}: set algorithm to one of "
                + ", ".join(Stemmer.algorithms())
            ) from None
        # A hash stands for the same string in any vocabulary, so a memory zone spoils nothing.
        self._cache: dict[int, str] = {}

    def annotate(self, docs: Sequence[Doc]) -> None:
        if len(self._cache) > _MAX_CACHED_STEMS:
            self._cache = {}
        known = self._cache
        for doc in docs:
            keys = doc.to_array(ORTH).tolist()
            if new := [key for key in keys if key not in known]:
                known.update(zip(new, self.stem([doc.vocab.strings[k] for k in new]), strict=True))
            RESULTS.store(doc, self.name, [known[key] for key in keys])

    def stem(self, words: Sequence[str]) -> list[str]:
        """Return each word's stem."""
        if self.algorithm in _TURKISH:
            words = [word.translate(_DOTTED) for word in words]
        # A stemmer is cheap to make, and threads cannot share one.
        stemmer = Stemmer.Stemmer(self.algorithm, 0)
        folded = [word.lower().replace("’", "'") for word in words]
        return [stem or word for stem, word in zip(stemmer.stemWords(folded), folded, strict=True)]
