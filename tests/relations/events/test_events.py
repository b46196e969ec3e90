import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.text.inflections import inflections
from tests.relations.events.cases import TODAY, TYPES, mistakes, read_cases
from tests.relations.events.recipe import with_events

AMD = """On/case/2 October/obl/6 28/nummod/2 ,/punct/6 AMD/nsubj/6 announced/ROOT/6 a/det/11
$/compound/11 35/compound/10 billion/nummod/8 acquisition/obj/6 of/case/13 Xilinx/nmod/11"""


def events(parse, names=(), **config):
    """Run on word/label/head, with heads from 1."""
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_dates", config={"reference": TODAY})
    pipe = nlp.add_pipe("nlpext_events", config=config)
    words, deps, heads = zip(*(item.split("/") for item in parse.split()), strict=True)
    pos = ["VERB" if dep == "ROOT" else "X" for dep in deps]
    doc = Doc(nlp.vocab, words, heads=[int(h) - 1 for h in heads], deps=list(deps), pos=pos)
    doc.ents = [Span(doc, i, i + 1, "ORG") for i, word in enumerate(words) if word in names]
    return pipe.to_json(nlp(doc))["events"]


def parts(event):
    return {part["role"]: part["text"] for part in event["participants"]}


@pytest.mark.parametrize("names", [("AMD", "Xilinx"), ()])
def test_a_noun_borrows_from_its_verb_with_no_types_named(names):
    [event] = events(AMD, names)
    assert (event["trigger"]["text"], event["type"]) == ("acquisition", None)
    assert parts(event) == {"ARG0": "AMD", "ARG1": "Xilinx"}
    assert [part["entity"] for part in event["participants"]] == ["ORG" if names else None] * 2
    assert (event["date"]["value"], event["amount"]["value"]) == ("2020-10-28", 35e9)


def test_other_verbs_lend_nothing():
    [event] = events(AMD.replace("announced", "blocked"), types={"deal": ["acquisition"]})
    assert (parts(event), event["date"]) == ({"ARG1": "Xilinx"}, None)


def test_the_user_names_types_and_roles():
    sale = {"triggers": ["Sell"], "roles": {"arg0": "seller", "ARG1": "goods", "to": "buyer"}}
    parse = "Ford/nsubj/2 sold/ROOT/2 Volvo/dobj/2 to/prep/2 Geely/pobj/4"
    [event] = events(parse, types={"sale": sale, "hiring": "hire"})
    assert event["type"] == "sale"
    assert parts(event) == {"seller": "Ford", "goods": "Volvo", "buyer": "Geely"}


@pytest.mark.parametrize(("helper", "year"), [("will", "2021"), ("did", "2020")])
def test_tense_gives_the_year(helper, year):
    parse = f"We/nsubj/3 {helper}/aux/3 meet/ROOT/3 on/case/5 March/obl/3 3/nummod/5"
    assert events(parse)[0]["date"]["value"] == f"{year}-03-03"


def test_a_name_is_no_trigger():
    assert events("Buy/nsubj/2 grew/ROOT/2", ["Buy"], types={"deal": ["buy"]}) == []


@pytest.mark.parametrize(
    "settings", [[], [""], [3], None, {"trigger": ["buy"]}, {"triggers": "buy", "roles": ["a"]}]
)
def test_bad_types_are_refused(settings):
    with pytest.raises(NlpextError, match="'deal'"):
        spacy.blank("en").add_pipe("nlpext_events", config={"types": {"deal": settings}})


def test_it_says_what_it_needs():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_events")
    doc = nlp("AMD bought Xilinx.")
    with pytest.raises(NlpextError, match="needs a dependency tree"):
        _ = doc._.events


@pytest.mark.slow
def test_learnt_roles_give_the_participants():
    nlp = with_events(types={"sale": ["sell"]})
    doc = nlp("Leo gave his sister a book. The baker sold a loaf to the miller on Monday.")
    [event] = doc._.events
    assert [role for role, _ in event.participants] == ["ARG0", "ARG1", "ARG2"]
    assert [span.text for _, span in event.participants][:2] == ["The baker", "a loaf"]
    assert event.date["kind"] == "date"
    assert (doc[:7]._.events, doc[7:]._.events) == ([], [event])


@pytest.mark.slow
def test_varied_sentences_after_spacys_parser():
    nlp = pytest.importorskip("en_core_web_sm").load()
    nlp.add_pipe("nlpext_events", config={"types": TYPES})
    wrong = mistakes(nlp, read_cases())
    assert len(wrong) <= 4, wrong


@pytest.mark.parametrize(
    "forms",
    [
        "buy buys buying bought",
        "merge merges merging merged",
        "ship ships shipping shipped",
        "deny denies denying denied",
        "launch launches launching launched",
        "overtake overtakes overtook overtaken",
        "die dies dying died",
    ],
)
def test_inflections(forms):
    assert inflections(forms.split()[0]) >= set(forms.split())


def test_inflections_are_no_other_words():
    assert not {"wines", "planed", "rats"} & set().union(*map(inflections, ["win", "plan", "rate"]))


@pytest.mark.parametrize(("adverb", "negated"), [("only", False), ("yet", True)])
def test_not_only_denies_nothing(adverb, negated):
    parse = f"Oracle/nsubj/4 not/neg/4 {adverb}/advmod/4 bought/ROOT/4 Sun/dobj/4"
    assert events(parse, ["Sun"])[0]["negated"] is negated
