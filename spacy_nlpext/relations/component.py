"""The ``nlpext_relations`` pipe."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model, Optimizer, set_dropout_rate

from ..core.arrays import batches
from ..core.errors import ModelError, NlpextError, NotTrainedError
from ..core.paths import PathLike
from ..pipeline.base import Annotator
from .batch import Batch
from .candidates import Suggester
from .corpus import ENTS, group_of
from .encoded import EncodedDocs
from .finder import SPANS, finder_layer, gold_spans, spans_of
from .layer import Instance, Layer
from .network import PairNetwork
from .passages import thinned
from .results import GOLD, RESULTS, Arcs, arcs_of, as_json, names_with_arcs, store_arcs
from .samples import MAIN
from .scoring import score_relations
from .shape import Shape

_BATCH_TOKENS = 1 << 12
# Marked passages are no use to the span finder, so it takes a second pass, of one Doc in this many.
_FINDER_STRIDE = 4


class RelationLabeller(Annotator, TrainablePipe):
    """Finds spans if a Doc has none, then labels pairs of them.

    A subclass may add to `layers`. Their gold arcs are the links with that layer's name, and
    ``results.arcs_of(doc, pipe.name, layer)`` reads what they predict.
    """

    results = RESULTS

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        candidates: Suggester,
        *,
        task: str | None = "relations",
        spans_key: str = "arguments",
        decision: str = "any",
        mark: str = "none",
        context: str = "sentence",
        typed: bool = False,
        threshold: float = 0.5,
        max_span_width: int = 32,
        nested: bool = False,
        span_threshold: float = 0.5,
    ) -> None:
        if context not in ("sentence", "doc"):
            raise NlpextError(f"context must be sentence or doc, got {context!r}")
        finds_spans = max_span_width > 0 and spans_key != ENTS
        # Another kind of pipe may write the group: the finder then leaves it be.
        has_rival = any(
            isinstance(pipe, RelationLabeller) and pipe.spans_key == spans_key
            for _, pipe in nlp.components
        )
        Annotator.__init__(self, nlp, name, spans_key if finds_spans and has_rival else None)
        self.spans_key = spans_key if finds_spans else None
        self.model: Any = model
        self.cfg: dict[str, Any] = {}
        #: Whether the vectors come from a shared ``tok2vec`` pipe, which reads whole Docs.
        self.listens = isinstance(model.get_ref("tok2vec"), Tok2VecListener)
        if self.listens and mark != "none":
            raise NlpextError(f'{name} listens to a shared encoder, so its mark must be "none"')
        self.task, self.context, self.nested = task, "doc" if self.listens else context, nested
        #: Where the spans are read. `spans_key` is None unless the pipe also writes them.
        self.group_key = spans_key
        self.max_span_width, self.span_threshold = max_span_width, span_threshold
        self.layers = {MAIN: Layer(candidates, decision, mark, typed, threshold)}

    @property
    def network(self) -> PairNetwork:
        """The trained scorers."""
        if (network := self.model.shims[0].stored) is None:
            raise NotTrainedError(
                f"{self.name} has not been trained: train it with "
                f"'nlpext train {self.task or 'relations'} DATA --output DIR', then use "
                "spacy.load(DIR)"
            )
        return network

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that a pair can get."""
        if self.model.shims[0].initial is None:
            return ()
        return tuple(sorted({label for label, _ in self._shapes()[MAIN].classes}))

    def group(self, doc: Doc) -> Iterable[Span]:
        """Return the spans on a Doc that the pipe pairs."""
        return group_of(doc, self.group_key)

    def is_labelled(self, reference: Doc) -> bool:
        """Say whether a reference Doc has this task's labels. In a joined corpus, some do not."""
        if not self.listens:
            return True
        if self.group_key == ENTS:
            return reference.has_annotation("ENT_IOB") and GOLD in names_with_arcs(reference)
        return self.group_key in reference.spans

    def labelled(self, examples: Iterable[Example]) -> list[Example]:
        """Return the examples that have this task's labels."""
        return [example for example in examples if self.is_labelled(example.reference)]

    def annotate(self, docs: Sequence[Doc]) -> None:
        scorers, layers = self.network.scorers, self._trained_layers()
        finder = layers.pop(SPANS, None)
        for some in batches(docs, _BATCH_TOKENS):
            encoded = EncodedDocs(self.model.get_ref("tok2vec"), some, self.context)
            if finder:
                self._find_spans(
                    finder, [d for d in some if self.group_key not in d.spans], encoded
                )
            instances: dict[Suggester, list[Instance]] = {}
            found = {}
            for name, layer in layers.items():
                if layer.candidates not in instances:
                    instances[layer.candidates] = [self._instance(layer, doc) for doc in some]
                found[name] = encoded.predict(layer, scorers[name], instances[layer.candidates])
            for i, doc in enumerate(some):
                self.store(doc, {name: arcs[i] for name, arcs in found.items()})

    def found_spans(self, doc: Doc, spans: list[Span]) -> list[Span]:
        """Return the group to write, given what the finder found. A subclass may change it."""
        return spans

    def gold(self, layer: str, instance: Instance) -> Arcs:
        """Return the arcs to learn for a reference Doc's candidates. A subclass may recode them."""
        return arcs_of(instance.doc, GOLD, layer)

    def has_gold(self, reference: Doc) -> bool:
        """Say whether a reference Doc has any label to learn."""
        return any(arcs_of(reference, GOLD).labels)

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        """Keep each layer's predictions on a Doc."""
        store_arcs(doc, self.name, layers)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return the spans, with offsets in characters, and the relations between them."""
        return as_json(self.group(doc), arcs_of(doc, self.name).relations(doc))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the labelled precision, recall and F-score of the relations."""
        return score_relations(self.labelled(examples), self.name)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Take the labels from the examples. If those have none, a trained model is kept."""
        references = [example.reference for example in self.labelled(get_examples())]
        if not any(self.has_gold(doc) for doc in references):
            if self.labels:
                return
            raise NlpextError(f"{self.name} needs training examples with labelled relations")
        shapes = {
            name: layer.fit_shape(
                name, self._cases(name, layer, references), self.model.attrs["pooling"]
            )
            for name, layer in self._all_layers(self.max_span_width).items()
        }
        if not shapes[MAIN].classes:
            raise NlpextError(f"no relation in the examples is among the candidates of {self.name}")
        sample = list(islice(filter(len, references), 10))
        tok2vec = self.model.get_ref("tok2vec").initialize(X=sample)
        width = self.model.attrs["width"]
        self.model.shims[0].stored = PairNetwork.random(shapes, tok2vec.get_dim("nO"), width)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. The pairs are those of the gold spans."""
        from .training import LabelledBatch, backpropagate

        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        docs = [example.reference for example in self.labelled(examples)]
        layers = self._trained_layers()
        is_marked = all(layers[name].mark != "none" for name in self.layers)
        plain = docs if not is_marked else docs[::_FINDER_STRIDE] if self.spans_key else []
        scorers, labelled = self.model.shims[0].trainer.module.scorers(), []
        for name, layer in layers.items():
            taught = plain if layer.mark == "none" else docs
            if cases := [case for case in self._cases(name, layer, taught) if len(case[0].pairs)]:
                instances = [thinned(instance, layer.mark) for instance, _ in cases]
                batch = Batch(layer, scorers[name], instances)
                golds = [gold for _, gold in cases]
                labelled.append(LabelledBatch(batch, golds, len(taught) / len(docs), self.listens))
        encoded = EncodedDocs(self.model.get_ref("tok2vec"), plain, self.context)
        if self.listens:
            encoded = self._shared_batch(examples)
        if any(map(len, encoded.docs)) or labelled:
            set_dropout_rate(self.model, drop)
            losses[self.name] += backpropagate(encoded, labelled, drop)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        """Load the pipe. An error names its folder."""
        try:
            TrainablePipe.from_disk(self, Path(path), exclude=exclude)
        except (ValueError, KeyError) as error:
            raise ModelError(f"{path}: cannot load the model: {error}") from error
        return self

    def _shared_batch(self, examples: Sequence[Example]) -> EncodedDocs:
        """Return the Docs that the shared encoder has read, found by their references."""
        docs = []
        for example in examples:
            is_labelled = self.is_labelled(example.y)
            if is_labelled and not np.array_equal(
                example.x.to_array(ORTH), example.y.to_array(ORTH)
            ):
                raise NlpextError(f"{self.name} shares its encoder, so it needs the gold tokens")
            docs.append(example.y if is_labelled else example.x)
        encoded = EncodedDocs(self.model.get_ref("tok2vec"), docs, self.context)
        encoded.docs = [example.x for example in examples]
        return encoded

    def _instance(self, layer: Layer, doc: Doc) -> Instance:
        return layer.instance(doc, self.group(doc))

    def _all_layers(self, widest: int) -> dict[str, Layer]:
        if not self.spans_key:
            return self.layers
        return self.layers | {SPANS: finder_layer(widest, self.span_threshold)}

    def _shapes(self) -> dict[str, Shape]:
        network = self.model.shims[0].initial or self.network
        return {name: scorer.shape for name, scorer in network.scorers.items()}

    def _trained_layers(self) -> dict[str, Layer]:
        shapes = self._shapes()
        layers = self._all_layers(shapes[SPANS].widest) if SPANS in shapes else self.layers
        return {name: layer.resolved(shapes[name]) for name, layer in layers.items()}

    def _cases(
        self, name: str, layer: Layer, references: Iterable[Doc]
    ) -> Iterator[tuple[Instance, Arcs]]:
        for doc in references:
            if name == SPANS:
                yield layer.instance(doc, ()), gold_spans(self.group(doc))
            else:
                instance = self._instance(layer, doc)
                yield instance, self.gold(name, instance)

    def _find_spans(self, finder: Layer, docs: Sequence[Doc], encoded: EncodedDocs) -> None:
        instances = [finder.instance(doc, ()) for doc in docs]
        found = encoded.predict(finder, self.network.scorers[SPANS], instances)
        for doc, arcs in zip(docs, found, strict=True):
            doc.spans[self.group_key] = self.found_spans(doc, spans_of(doc, arcs, self.nested))
