"""One tok2vec layer, with a CNN, a BiLSTM or a pretrained transformer inside."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import srsly
from spacy.attrs import NORM
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps, chain, ragged2list
from thinc.types import Floats2d

from ...core.arrays import batches
from ...core.errors import ModelError, NlpextError
from .settings import Settings

Tok2Vec = Model[list[Doc], list[Floats2d]]

#: The encoders that start from random weights, with their usual depths.
FROM_SCRATCH = {"cnn": 4, "bilstm": 2}
_WIDTH = 128
# Prediction takes this many tokens at a time, so that the layers' arrays stay in the cache.
_BATCH_TOKENS = 4096
# A longer Doc is predicted in slices, each with this many tokens of context on both sides.
_MARGIN = 64


def build_encoder(settings: Settings) -> Tok2Vec:
    """Return the layer. It reads no file and downloads nothing until it is initialised."""
    width, pretrained = settings.width, settings.pretrained
    if (kind := settings.name.lower()) in FROM_SCRATCH:
        width, n_layers = width or _WIDTH, settings.n_layers or FROM_SCRATCH[kind]
        inner = _from_scratch(kind, width, n_layers, settings.vocabulary)
    elif pretrained is not None:
        raise NlpextError(f"weights from spacy pretrain are for cnn or bilstm, not {settings.name}")
    else:
        from .transformer import build_transformer

        inner = build_transformer(settings)
    use_numpy_products(inner)
    layer: Tok2Vec = Model(
        "nlpext_encoder",
        _forward,
        init=_Initializer(pretrained),
        layers=[inner],
        dims={"nO": width},
    )
    return layer


def use_numpy_products(model: Model) -> None:
    """Multiply with NumPy's BLAS, which on recent CPUs is up to 3 times as fast as thinc's BLIS."""
    ops = NumpyOps(use_blis=False)
    for node in model.walk():
        if type(node.ops) is NumpyOps:
            node.ops = ops


def has_transformer(nlp: Language) -> bool:
    """Say whether any pipe's model holds a pretrained transformer."""
    models = [getattr(pipe, "model", None) for _, pipe in nlp.pipeline]
    nodes = (node for model in models if isinstance(model, Model) for node in model.walk())
    return any(node.name == "nlpext_transformer" for node in nodes)


def _from_scratch(kind: str, width: int, n_layers: int, vocabulary: Path | None) -> Tok2Vec:
    from .cnn import build_cnn
    from .embed import build_embedding

    if kind == "cnn":
        encode = build_cnn(width, n_layers)
    else:
        from .bilstm import build_bilstm

        encode = build_bilstm(width, n_layers)
    return chain(build_embedding(width, vocabulary), encode, ragged2list())


class _Initializer:
    """Starts the layer from random weights, or from those that ``spacy pretrain`` saved."""

    def __init__(self, pretrained: Path | None) -> None:
        self.pretrained = pretrained

    def __call__(self, layer: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
        inner = layer.layers[0]
        inner.initialize(X=[doc[:10].as_doc() for doc in X or [] if len(doc)][:1] or None)
        if layer.has_dim("nO") is None:
            layer.set_dim("nO", inner.get_dim("nO"))
        if self.pretrained is not None:
            _load_pretrained(layer, Path(self.pretrained))


def _load_pretrained(layer: Model, path: Path) -> None:
    source = path / "model-last.bin" if path.is_dir() else path
    try:
        stored = srsly.msgpack_loads(source.read_bytes())
        fits = layer.can_from_dict(stored, strict=False)
    except OSError as error:
        raise ModelError(f"{source}: cannot read the weights: {error.strerror}") from error
    except (ValueError, LookupError, AttributeError) as error:
        raise ModelError(f"{source} does not hold weights from spacy pretrain") from error
    cause = f"{source} was pretrained with another encoder, width, n_layers, vocabulary or vectors"
    if not fits:
        raise ModelError(cause)
    try:
        layer.from_dict(stored)
    except ValueError as error:  # thinc does not look at a BiLSTM's weights beforehand
        raise ModelError(cause) from error


def _forward(layer: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    """Encode the Docs that have tokens."""
    inner, width = layer.layers[0], layer.get_dim("nO")
    filled = [doc for doc in docs if len(doc)]
    backprop_filled = None
    if is_train and filled:
        rows, backprop_filled = inner(filled, True)
    else:
        rows = [row for part in batches(filled, _BATCH_TOKENS) for row in _predict(inner, part)]

    def backprop(d_docs: list[Floats2d]) -> list[Any]:
        if backprop_filled:
            backprop_filled([d_doc for d_doc in d_docs if len(d_doc)])
        return []

    found = iter(rows)
    return [next(found) if len(doc) else layer.ops.alloc2f(0, width) for doc in docs], backprop


def _predict(inner: Model, docs: list[Doc]) -> list[Floats2d]:
    """Encode a batch, in which only the last Doc can be long."""
    *others, last = docs
    if len(last) <= _BATCH_TOKENS:
        return inner.predict(docs)
    slices = []
    norms: Any = last.to_array(NORM)
    for start in range(0, len(last), _BATCH_TOKENS):
        before = min(start, _MARGIN)
        kept = slice(start - before, start + _BATCH_TOKENS + _MARGIN)
        # Span.as_doc would copy the whole Doc's attributes for each slice.
        words = Doc(last.vocab, [token.text for token in last[kept]])
        [rows] = inner.predict([words.from_array([NORM], norms[kept])])
        slices.append(rows[before : before + _BATCH_TOKENS])
    return [*(inner.predict(others) if others else []), inner.ops.xp.concatenate(slices)]
