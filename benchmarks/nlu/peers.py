"""What people use for intents and slots without Rasa."""

import tempfile
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from spacy_nlpext.formats.bio import spans_from_tags
from spacy_nlpext.layers.encoder import Encoder, default_name
from spacy_nlpext.nlu.data import Entity, Frame, Utterance

_TOKEN = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_UNSPACED = ("zh", "ja", "th")
_FINE_TOKEN = regex.compile(r"[A-Za-z]+|\d+|\S")


class TfidfCrf:
    """scikit-learn's linear SVM on word and character TF-IDF, and CRFsuite on the usual window."""

    def __init__(self, utterances: Sequence[Utterance], lang: str = "en") -> None:
        import pycrfsuite
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC

        self.token = _FINE_TOKEN if lang in _UNSPACED else _TOKEN
        words = TfidfVectorizer(
            token_pattern=r"[a-z0-9]+|\w", ngram_range=(1, 2), sublinear_tf=True
        )
        lengths = (1, 3) if lang in _UNSPACED else (2, 5)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=lengths, sublinear_tf=True)
        self.classifier = make_pipeline(make_union(words, characters), LinearSVC())
        self.classifier.fit([u.text for u in utterances], [u.intent for u in utterances])

        trainer = pycrfsuite.Trainer(verbose=False)
        for utterance in utterances:
            tokens = list(self.token.finditer(utterance.text))
            trainer.append(_features(tokens), [_tag(token, utterance) for token in tokens])
        trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": 50})  # Rasa's settings
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder) / "crf"))
            self.crf = Path(path).read_bytes()

    @cached_property
    def tagger(self) -> Any:
        """Opened on first use, since it cannot be pickled."""
        import pycrfsuite

        tagger = pycrfsuite.Tagger()
        tagger.open_inmemory(self.crf)
        return tagger

    def parse_many(self, texts: Sequence[str]) -> list[Frame]:
        """Return frames with the fields that scoring needs."""
        frames = []
        for text, intent in zip(texts, self.classifier.predict(texts), strict=True):
            tokens = list(self.token.finditer(text))
            words, tags = [token[0] for token in tokens], self.tagger.tag(_features(tokens))
            entities = [Entity(*span) for span in spans_from_tags(words, tags, text)[1]]
            frames.append(_frame(intent, entities))
        return frames


class EncoderLogistic:
    """scikit-learn's logistic regression on the language's frozen encoder. It finds no slots."""

    def __init__(self, utterances: Sequence[Utterance], lang: str = "en") -> None:
        from sklearn.linear_model import LogisticRegression

        self.encoder = Encoder.load(default_name(lang))
        vectors = self.encoder.embed_many(u.text for u in utterances)
        self.classifier = LogisticRegression(C=30, max_iter=300)
        self.classifier.fit(vectors, [u.intent for u in utterances])

    def parse_many(self, texts: Sequence[str]) -> list[Frame]:
        """Return frames with the fields that scoring needs."""
        intents = self.classifier.predict(self.encoder.embed_many(texts))
        return [_frame(intent, []) for intent in intents]


def _frame(intent: str, entities: Sequence[Entity]) -> Frame:
    slots = [{**entity._asdict(), "confidence": 1.0} for entity in entities]
    ranking = [{"name": intent}]
    return {"domain": None, "intent": intent, "confidence": 1.0, "ranking": ranking, "slots": slots}


def _features(tokens: Sequence[Any]) -> list[dict[str, Any]]:
    words = ["", "", *(token[0].lower() for token in tokens), "", ""]
    return [
        {
            **{f"word{shift}": words[i + shift] for shift in range(-2, 3)},
            "left": f"{words[i - 1]} {word}",
            "right": f"{word} {words[i + 1]}",
            "prefix": word[:3],
            "suffix": word[-3:],
            "digit": word.isdigit(),
            "bias": 1.0,
        }
        for i, word in enumerate(words[2:-2], 2)
    ]


def _tag(token: Any, utterance: Utterance) -> str:
    for entity in utterance.entities:
        if token.start() < entity.end and entity.start < token.end():
            return f"{'B' if token.start() <= entity.start else 'I'}-{entity.name}"
    return "O"


def spacy_pipeline(utterances: Sequence[Utterance]) -> Any:
    """Return ``textcat`` and ``ner`` as they come, with every label, trained enough to time."""
    import spacy
    from spacy.training import Example

    nlp = spacy.blank("en")
    nlp.add_pipe("textcat")
    nlp.add_pipe("ner")
    intents = {utterance.intent for utterance in utterances}
    examples = []
    for utterance in utterances[:1000]:
        gold = nlp.make_doc(utterance.text)
        gold.cats = {intent: float(intent == utterance.intent) for intent in intents}
        gold.ents = [gold.char_span(*e[:3], alignment_mode="expand") for e in utterance.entities]
        examples.append(Example(nlp.make_doc(utterance.text), gold))
    nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples, 16):
        nlp.update(batch)
    return nlp


def bert_base() -> Callable[[Sequence[str]], object]:
    """Return BERT-base's forward pass, in sorted batches. JointBERT adds two small heads to it."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "google-bert/bert-base-uncased"
    tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def run(texts: Sequence[str]) -> None:
        ordered = sorted(texts, key=len)
        with torch.inference_mode():
            for start in range(0, len(ordered), 32):
                network(**tokenizer(ordered[start : start + 32], padding=True, return_tensors="pt"))

    return run
