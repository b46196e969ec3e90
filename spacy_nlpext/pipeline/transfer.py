"""Transfer learning: start the pipes that are being trained from a trained pipeline's weights.

The new pipes take the base model's networks, but keep the labels of the training data. Each label
starts from the output weights of its counterpart, if it has one, and everything is then tuned.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import get_installed_models, resolve_dot_names

from ..core.errors import ModelError, NlpextError

AUTO = "auto"
_SHARED = "tok2vec"
_TRAINABLE = (_SHARED, "ner", "tagger", "morphologizer", "trainable_lemmatizer", "parser")
# The large pipelines add little to the medium ones, and hundreds of megabytes.
_SIZES = ("md", "lg", "sm")
_MAX_ALIGNED_EXAMPLES = 500
#: The encoder's settings that a user who leaves the choice to us has not changed.
_UNCHANGED = {"name": ("cnn",), "width": (None, 128), "n_layers": (None,), "pretrained": (None,)}


@dataclass(frozen=True)
class BaseModel:
    """The callback for ``[initialize.after_init]``."""

    #: An installed pipeline or a folder, ``auto``, or None.
    name: str | None
    #: ``auto`` trains from scratch on a corpus of more words than this.
    max_words: int
    #: The learning rate, as a share of that for training from scratch.
    rate_share: float

    def __call__(self, nlp: Language) -> Language:
        config = nlp.config.interpolate()
        if self.name is None or self.name.lower() == "none" or not config["paths"].get("train"):
            return nlp
        if not _has_default_encoder(nlp, config["components"]):
            if self.name == AUTO:
                return nlp
            raise NlpextError(
                "a base model brings its own encoder: leave out --encoder, --width, --n-layers, "
                "--vectors and --pretrained"
            )
        [corpus] = resolve_dot_names(config, [config["training"]["train_corpus"]])
        examples = list(corpus(nlp))
        if (name := self._chosen(nlp.lang or "", sum(map(len, examples)))) is not None:
            _start_from(nlp, _load(name, nlp), examples)
            schedule = nlp.config["training"]["optimizer"]["learn_rate"]
            if isinstance(schedule, dict) and "initial_rate" in schedule:
                schedule["initial_rate"] *= self.rate_share
        return nlp

    def _chosen(self, lang: str, n_words: int) -> str | None:
        name: str | None = self.name
        note = f"Starting from {name}."
        if name == AUTO:
            name = installed_base(lang) if n_words <= self.max_words else None
            note = f"Starting from {name}, since there are only {n_words:,} words to learn from."
            note += " --base-model none trains from scratch."
        if name is None:
            note = f"Training from scratch on {n_words:,} words."
            if n_words <= self.max_words:
                note += (
                    " So few give a better model with a pretrained --encoder, or once one of"
                    " spaCy's trained pipelines for the language is installed."
                )
        print(note, file=sys.stderr)
        return name


def installed_base(lang: str) -> str | None:
    """Return the name of an installed pipeline of spaCy's for a language, if there is one."""
    names = (f"{lang}_core_{genre}_{size}" for size in _SIZES for genre in ("web", "news"))
    return next(filter(get_installed_models().__contains__, names), None)


def _has_default_encoder(nlp: Language, components: Mapping[str, Any]) -> bool:
    models = [settings.get("model") or {} for settings in components.values()]
    encoders = [
        encoder
        for model in models
        for encoder in (model, model.get(_SHARED, {}))
        if encoder.get("@architectures") == "spacy-nlpext.Encoder.v1"
    ]
    return (
        len(encoders) == 1
        and not nlp.vocab.vectors.size
        and all(encoders[0].get(key, usual[0]) in usual for key, usual in _UNCHANGED.items())
    )


def _load(name: str, nlp: Language) -> Language:
    try:
        base = spacy.load(name, exclude=["tokenizer"])
    except OSError:
        raise ModelError(
            f"the base model {name!r} is neither an installed pipeline nor a pipeline's folder"
        ) from None
    if base.lang not in (nlp.lang, "xx"):
        raise ModelError(f"the base model {name!r} is for {base.lang!r}: add --lang {base.lang}")
    needed = _SHARED if _SHARED in _pipes(nlp) else "ner"
    if needed not in _pipes(base):
        raise ModelError(f"the base model {name!r} has no {needed} pipe to start from")
    if needed == "ner" and "ner" in getattr(_pipes(base).get(_SHARED), "listening_components", ()):
        base.replace_listeners(_pipes(base)[_SHARED].name, "ner", ["model.tok2vec"])
    credit = {"name": name, **{key: base.meta.get(key, "") for key in ("author", "url", "license")}}
    nlp.meta["sources"] = [*nlp.meta.get("sources", []), credit, *base.meta.get("sources", [])]
    return base


def _pipes(nlp: Language) -> dict[str, Any]:
    """Return the trainable pipes, by their factories."""
    factories = {nlp.get_pipe_meta(name).factory: pipe for name, pipe in nlp.pipeline}
    return {factory: pipe for factory, pipe in factories.items() if factory in _TRAINABLE}


def _start_from(nlp: Language, base: Language, examples: Sequence[Example]) -> None:
    """Replace each trainable pipe with one that has the base model's network and weights."""
    if base.vocab.vectors.size:
        nlp.vocab.vectors = base.vocab.vectors
        for key in base.vocab.vectors if base.vocab.vectors.mode == "default" else ():
            nlp.vocab.strings.add(base.vocab.strings[key])
    ours, theirs = nlp.config.interpolate()["components"], base.config.interpolate()["components"]
    sources, shared = _pipes(base), _pipes(nlp).get(_SHARED)
    for factory, old in _pipes(nlp).items():
        settings = {key: value for key, value in ours[old.name].items() if key != "factory"}
        source = sources.get(factory)
        if source is not None:
            settings["model"] = theirs[source.name]["model"]
        if shared is not None and old is not shared:
            listener = {"width": sources[_SHARED].model.get_dim("nO"), "upstream": shared.name}
            listener["@architectures"] = "spacy.Tok2VecListener.v1"
            settings["model"] = {**settings["model"], _SHARED: listener}
            # A head that had an encoder of its own would read other vectors here.
            if source is not None and source.name not in sources[_SHARED].listening_components:
                source = None
        pipe: Any = nlp.replace_pipe(old.name, factory, config=settings)
        labels = {} if old is shared else {"labels": old.label_data}
        pipe.initialize(lambda: examples, nlp=nlp, **labels)
        if source is None:
            continue
        if shared is None or old is shared:
            encoder, trained = (
                p.model if shared else p.model.get_ref(_SHARED) for p in (pipe, source)
            )
            encoder.from_bytes(trained.to_bytes())
        if factory in ("ner", "parser", "tagger", "morphologizer"):
            _copy_head(
                pipe, source, _entity_counterparts(source, examples) if factory == "ner" else {}
            )


def _copy_head(pipe: Any, source: Any, counterparts: Mapping[str, str]) -> None:
    """Copy a head's hidden layer, and the output weights of each class that the source has."""
    if hasattr(pipe, "moves"):
        pipe.model.get_ref("lower").from_bytes(source.model.get_ref("lower").to_bytes())
        output, trained = (p.model.get_ref("upper") for p in (pipe, source))
        classes, known = (
            [p.moves.get_class_name(i) for i in range(p.moves.n_moves)] for p in (pipe, source)
        )
    else:
        output, trained = (p.model.get_ref("softmax") for p in (pipe, source))
        classes, known = list(pipe.labels), list(source.labels)
    if not output.has_param("W"):  # a transition model with no upper layer
        return
    # A class with no counterpart starts as an average one. At zero it could outscore them all.
    for name in ("W", "b"):
        weights, given = output.get_param(name).copy(), trained.get_param(name)
        for row, label in enumerate(classes):
            label = label[:2] + counterparts.get(label[2:], label[2:])
            alike = [i for i, other in enumerate(known) if other[:2] == label[:2]]
            rows = [known.index(label)] if label in known else alike or list(range(len(known)))
            weights[row] = given[rows].mean(axis=0)
        output.set_param(name, weights)


def _entity_counterparts(source: Any, examples: Sequence[Example]) -> dict[str, str]:
    """Pair each label with the one that the source most often gives to the same tokens."""
    golds = [example.reference for example in examples[:_MAX_ALIGNED_EXAMPLES]]
    docs: Iterable[Doc] = source.pipe(
        Doc(source.vocab, [t.text for t in gold], [bool(t.whitespace_) for t in gold])
        for gold in golds
    )
    pairs = Counter(
        (ours.ent_type_, theirs.ent_type_)
        for gold, doc in zip(golds, docs, strict=True)
        for ours, theirs in zip(gold, doc, strict=True)
        if ours.ent_type and theirs.ent_type
    )
    return {ours: theirs for (ours, theirs), _ in reversed(pairs.most_common())}
