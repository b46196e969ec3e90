import spacy
from spacy.language import Language

from spacy_nlpext.core.errors import LimitError
from spacy_nlpext.pipeline.annotation.runner import Runner
from spacy_nlpext.pipeline.base import Annotator


@Language.factory("runner_test_counter", default_config={"refused": "", "max_length": None})
class Counter(Annotator):
    """Keeps the texts that it has annotated."""

    def __init__(self, nlp, name, refused, max_length):
        super().__init__(nlp, name)
        self.refused, self.max_length, self.seen = refused, max_length, []

    def annotate(self, docs):
        if any(doc.text == self.refused for doc in docs):
            raise LimitError("refused")
        self.seen += [doc.text for doc in docs]


def two_components(**config):
    nlp = spacy.blank("en")
    first = nlp.add_pipe("runner_test_counter", "first")
    last = nlp.add_pipe("runner_test_counter", "last", config=config)
    return Runner(nlp), first, last


def test_a_long_text_is_refused_before_any_component_runs():
    runner, first, last = two_components(max_length=5)
    results = runner.run(["a", "much too long", "b"], lambda text, doc: doc.text)
    assert results[::2] == first.seen == last.seen == ["a", "b"]
    assert str(results[1]) == "last reads at most 5 characters, got 13"
    assert runner.run(["much too long"], lambda text, doc: len(doc), ["last"]) == [3]


def test_a_text_that_fails_costs_the_others_nothing():
    runner, first, last = two_components(refused="bad")
    texts = ["bad" if n in (0, 17, 18, 99) else str(n) for n in range(100)]
    results = runner.run(texts, lambda text, doc: doc.text)
    assert ["bad" if isinstance(one, LimitError) else one for one in results] == texts
    assert first.seen == texts
    assert last.seen == [text for text in texts if text != "bad"]
