from itertools import islice

import pytest
from spacy.util import registry

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.layers.tok2vec.factory import make_plan
from spacy_nlpext.layers.tok2vec.plan import Length
from tests.layers.tok2vec.training import initialized
from tests.recipes import ASSETS

DATA = ASSETS / "ner/history.conll"


def planned(**settings):
    return initialized("ner", DATA, n_layers=1, **settings).config["training"]


@pytest.mark.parametrize(("per_epoch", "steps"), [(1, 100), (50, 500), (5000, 2000)])
def test_epochs_have_a_floor_and_a_cap(per_epoch, steps):
    assert Length(10, 100, 2000).steps(per_epoch) == steps


def test_the_rate_rises_and_falls_and_the_last_update_is_evaluated():
    training = planned(paths__dev=DATA)
    n_steps = training["max_steps"]
    assert 300 <= n_steps < 308
    assert n_steps / training["eval_frequency"] == 8
    schedule = registry.resolve({"rate": training["optimizer"]["learn_rate"]})["rate"]
    rates = list(islice(schedule, n_steps + 1))
    assert max(rates) == pytest.approx(0.003)
    assert rates[1] < 3e-4
    assert 0 < rates[-1] < 3e-5


def test_a_transformer_has_its_own_length(bert):
    assert planned(encoder=str(bert))["max_steps"] == 120


def test_the_user_s_length_is_obeyed():
    assert planned(epochs=6)["max_steps"] == 6  # the file is one batch
    assert planned(training__max_steps=10)["max_steps"] == 10


def test_wrong_settings_are_named():
    with pytest.raises(NlpextError, match="no 'steps'"):
        make_plan(scratch={"steps": 3})
    with pytest.raises(NlpextError, match="epochs must be above 0"):
        planned(epochs=0)
