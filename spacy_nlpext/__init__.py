"""spaCy components for segmentation, subwords, n-grams, constituency, NLU and responses.

The classes are imported on first use, so that importing this package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.errors import DataError as DataError
    from .core.errors import LimitError as LimitError
    from .core.errors import ModelError as ModelError
    from .core.errors import NlpextError as NlpextError
    from .dialogue.actions import action as action
    from .dialogue.assistant import Assistant as Assistant
    from .dialogue.model import Dialogue as Dialogue
    from .ngram.model import NgramModel as NgramModel
    from .nlu.model import Nlu as Nlu
    from .pcfg.grammar import Grammar as Grammar
    from .pcfg.search.pattern import TreePattern as TreePattern
    from .pipes.multiword.model import Multiwords as Multiwords
    from .pipes.neural_lm.model import NeuralLm as NeuralLm
    from .responder.model import Responder as Responder
    from .responder.sql.model import SqlAnswerer as SqlAnswerer
    from .segmenter.component import use_segmenter as use_segmenter
    from .segmenter.model import Segmenter as Segmenter
    from .subwords.model import SubwordModel as SubwordModel
    from .text.dates.reader import DateReader as DateReader
    from .textcat.model import TextClassifier as TextClassifier

__version__ = "0.3.0"

_HOMES = {
    "Assistant": "dialogue.assistant",
    "DataError": "core.errors",
    "DateReader": "text.dates.reader",
    "Dialogue": "dialogue.model",
    "Grammar": "pcfg.grammar",
    "LimitError": "core.errors",
    "ModelError": "core.errors",
    "Multiwords": "pipes.multiword.model",
    "NeuralLm": "pipes.neural_lm.model",
    "NgramModel": "ngram.model",
    "NlpextError": "core.errors",
    "Nlu": "nlu.model",
    "Responder": "responder.model",
    "Segmenter": "segmenter.model",
    "SqlAnswerer": "responder.sql.model",
    "SubwordModel": "subwords.model",
    "TextClassifier": "textcat.model",
    "TreePattern": "pcfg.search.pattern",
    "action": "dialogue.actions",
    "use_segmenter": "segmenter.component",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
