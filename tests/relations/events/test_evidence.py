"""How roles, the parse and coreference are weighed, on Docs whose annotations are given."""

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.pipeline.results import KEY, STAMPED
from spacy_nlpext.relations.results import Arcs, Relation
from spacy_nlpext.relations.samples import MAIN

NAMES = {"Brown": "PER", "Ann": "PER", "Acme": "ORG", "Palme": "PER"}
TYPES = {"any": ["charge", "resign", "buy", "murder", "hand", "beat", "sale"]}
SAID = "Brown/nsubj/2 said/ROOT/2 he/nsubj/4 resigned/ccomp/2"
JOINED = "Ann/nsubj/2 joined/ROOT/2 Acme/obj/2 She/nsubj/5 resigned/ROOT/5"
BOUGHT = "Ann/nsubj/2 bought/ROOT/2 Acme/obj/2"


def annotated(parse, roles=(), links=(), lang="en", **config):
    """Run on word/label/head, and (head, child, label, probability), with words from 1."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("nlpext_events", config={"types": TYPES} | config)
    words, deps, heads = zip(*(item.split("/") for item in parse.split()), strict=True)
    doc = Doc(nlp.vocab, words, heads=[int(head) - 1 for head in heads], deps=list(deps))
    doc.ents = [Span(doc, i, i + 1, NAMES[word]) for i, word in enumerate(words) if word in NAMES]
    doc.user_data[KEY] = {}
    for kind, rows in {"roles": roles, "coref": links}.items():
        arcs = Arcs.of(Relation(doc[a - 1 : a], doc[b - 1 : b], *rest) for a, b, *rest in rows)
        layers = {"layers": {MAIN: tuple(arcs)}}
        doc.user_data[KEY][kind] = (kind, doc.to_array(STAMPED).tobytes(), layers)
    return nlp(doc)


def parts(*args, **kwargs):
    [event] = annotated(*args, **kwargs)._.events
    return {role: span.text for role, span in event.participants}


def test_a_speaker_is_no_missing_agent_even_if_the_labeller_says_so():
    parse = "Ann/nsubj:pass/3 was/aux:pass/3 charged/ccomp/5 Brown/nsubj/5 announced/ROOT/5"
    assert parts(parse, [(3, 4, "ARG0", 1.0)], threshold=0) == {"ARG1": "Ann"}


@pytest.mark.parametrize(("speaker", "noun"), [("Brown", "sale"), ("Acme", "murder")])
def test_only_an_organization_is_a_party_and_only_to_a_deal(speaker, noun):
    parse = f"{speaker}/nsubj/2 announced/ROOT/2 the/det/4 {noun}/obj/2 of/case/6 Ann/nmod/4"
    assert parts(parse) == {"ARG1": "Ann"}


def test_a_speaker_never_replaces_a_pronoun():
    assert parts(SAID, links=[(1, 3, "coref", 1.0)]) == {"ARG0": "he"}


def test_nor_does_an_earlier_mention_of_the_speaker():
    parse = "Brown/nsubj/2 came/ROOT/2 Brown/nsubj/4 said/ROOT/4 he/nsubj/6 resigned/ccomp/4"
    assert parts(parse, links=[(1, 5, "coref", 1.0)]) == {"ARG0": "he"}


@pytest.mark.parametrize(
    ("antecedent", "probability", "agent"), [(1, 0.9, "Ann"), (1, 0.6, "She"), (3, 0.9, "She")]
)
def test_a_sure_link_to_a_person_replaces_she(antecedent, probability, agent):
    assert parts(JOINED, links=[(antecedent, 4, "coref", probability)]) == {"ARG0": agent}


def test_an_age_is_no_amount():
    parse = """The/det/4 23/nummod/3 year/obl:unmarked/4 old/nsubj:pass/6 was/aux:pass/6
    handed/ROOT/6 his/nmod:poss/8 debut/obj/6"""
    [event] = annotated(parse, [(6, 4, "ARG2", 0.9), (6, 8, "ARG1", 0.9)])._.events
    assert [span.text for _, span in event.participants] == ["The 23 year old", "his debut"]
    assert event.amount is None


def test_victims_are_no_agents():
    murder = "Palme/nmod:poss/3 's/case/1 murder/ROOT/3"
    assert parts(murder, [(3, 1, "ARG0", 0.9)]) == {"ARG1": "Palme"}
    beaten = "Ann/nsubj:pass/3 was/aux:pass/3 held/ROOT/3 and/cc/5 beaten/conj/3"
    assert "ARG0" not in parts(beaten)


def test_confidence_is_that_of_the_least_sure_part():
    roles = [(2, 1, "ARG0", 0.9), (2, 3, "ARG1", 0.5)]
    assert annotated(BOUGHT)._.events[0].confidence == 0.7
    assert annotated(BOUGHT, roles)._.events[0].confidence == 0.85
    assert parts(BOUGHT, roles, threshold=0.9) == {"ARG0": "Ann"}


def test_a_role_that_the_parse_contradicts_is_left_out():
    assert parts(BOUGHT, [(2, 3, "ARG0", 0.9)]) == {"ARG0": "Ann"}


def test_what_is_only_possible_needs_a_lower_threshold():
    parse = "Ann/nsubj/3 may/aux/3 buy/ROOT/3 Acme/obj/3"
    assert annotated(parse)._.events == []
    assert annotated(parse, threshold=0.5)._.events[0].confidence == 0.5


def test_dates_are_read_in_the_language_of_the_pipeline():
    [event] = annotated(f"{BOUGHT} 3.4.2020/obl/2", lang="de")._.events
    assert event.date["value"] == "2020-04-03"


def test_a_threshold_is_a_probability():
    with pytest.raises(NlpextError, match="from 0 to 1"):
        annotated(BOUGHT, threshold=70)


def test_events_stored_without_a_confidence_open():
    doc = annotated(BOUGHT)
    doc.user_data[KEY]["nlpext_events"][2]["events"] = [
        (1, 2, "deal", [("ARG0", 0, 1, "PER")], None, None, False)
    ]
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [event] = next(DocBin().from_bytes(data).get_docs(doc.vocab))._.events
    assert (event.type, event.participants[0].span.text, event.confidence) == ("deal", "Ann", None)


def test_the_parse_tells_apart_two_words_with_one_role():
    roles = [(2, 1, "ARG1", 0.9), (2, 3, "ARG1", 0.9)]
    assert parts(BOUGHT, roles) == {"ARG0": "Ann", "ARG1": "Acme"}


def test_by_marks_an_agent_only_after_a_passive():
    parse = "By/case/2 then/obl/4 Ann/nsubj/4 resigned/ROOT/4"
    assert parts(parse, [(4, 3, "ARG1", 0.9)]) == {"ARG1": "Ann"}


@pytest.mark.parametrize(
    "parse",
    [
        "Brown/nsubj/2 blocked/ROOT/2 the/det/4 sale/obj/2 of/case/6 Acme/nmod/4",
        "Ann/nsubj:pass/3 was/aux:pass/3 barred/ROOT/3 from/mark/5 buying/advcl/3 Acme/obj/5",
        "Neither/cc:preconj/2 Ann/nsubj/5 nor/cc/4 Brown/conj/2 bought/ROOT/5 Acme/obj/5",
        "Ann/nsubj/2 bought/ROOT/2 neither/preconj/4 Acme/dobj/2 nor/cc/4 Palme/conj/4",
        "Ann/nsubj/2 left/ROOT/2 without/mark/4 buying/advcl/2 Acme/obj/4",
        "Ann/nsubj/2 bought/ROOT/2 no/det/4 shares/obj/2",
        "Ann/nsubj/4 did/aux/4 not/advmod/4 rent/ROOT/4 or/cc/6 buy/conj/4 Acme/obj/6",
    ],
)
def test_a_negation_reaches_the_verb(parse):
    assert [event.negated for event in annotated(parse)._.events] == [True]


@pytest.mark.parametrize(
    "parse",
    [
        "Did/aux/3 Ann/nsubj/3 buy/ROOT/3 Acme/obj/3 ?/punct/3",
        "It/expl/4 is/cop/4 not/advmod/4 true/ROOT/4 Ann/nsubj/6 bought/csubj/4 Acme/obj/6",
        "Ann/nsubj/2 denied/ROOT/2 she/nsubj/4 bought/ccomp/2 Acme/obj/4",
        "Ann/nsubj/2 denied/ROOT/2 reports/obj/2 she/nsubj/5 bought/acl/3 Acme/obj/5",
        "Ann/nsubj/3 almost/advmod/3 bought/ROOT/3 Acme/obj/3",
    ],
)
def test_what_is_asked_or_disputed_is_left_out(parse):
    assert annotated(parse)._.events == []
    assert len(annotated(parse, threshold=0.5)._.events) == 1


def test_what_is_ruled_out_takes_no_part():
    parse = f"{BOUGHT} but/cc/6 not/advmod/2 Palme/conj/3"
    [event] = annotated(parse)._.events
    assert ([span.text for _, span in event.participants], event.negated) == (
        ["Ann", "Acme"],
        False,
    )


@pytest.mark.parametrize(
    ("price", "amount"),
    [
        ("300/nummod/6 pounds/obl/2", (300, "GBP")),
        (
            "5/nummod/6 euros/obl/2 a/det/8 share/nmod/6 or/cc/11 90/nummod/11 euros/conj/6",
            (90, "EUR"),
        ),
    ],
)
def test_the_amount_is_the_whole_price(price, amount):
    [event] = annotated(f"{BOUGHT} for/case/6 {price}")._.events
    assert (event.amount["value"], event.amount["unit"]) == amount
