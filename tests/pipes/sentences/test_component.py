import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.pipes.sentences import factory  # noqa: F401

TEXT = "Dr. Okafor left.  It rained.\n\nthen it stopped"


def pipeline(**config):
    nlp = spacy.blank("en")
    return nlp, nlp.add_pipe("nlpext_sentences", config=config)


def test_sentences_and_their_offsets():
    nlp, pipe = pipeline()
    doc = nlp(TEXT)
    assert [s.text.strip() for s in doc.sents] == [
        "Dr. Okafor left.",
        "It rained.",
        "then it stopped",
    ]
    assert [start for start, _ in pipe.to_json(doc)["sentences"]] == [0, 18, 30]


@pytest.mark.parametrize(("overwrite", "starts"), [(False, [0, 2, 9]), (True, [0, 5, 9])])
def test_earlier_marks_are_kept_unless_overwritten(overwrite, starts):
    nlp, _ = pipeline(overwrite=overwrite)
    doc = nlp.make_doc(TEXT)
    doc[2].is_sent_start, doc[5].is_sent_start = True, False
    assert [sentence.start for sentence in nlp(doc).sents] == starts


def test_a_parse_is_never_cut():
    nlp, _ = pipeline()
    doc = Doc(nlp.vocab, ["Go", "!", "Now"], heads=[0, 0, 0], deps=["ROOT", "punct", "advmod"])
    assert len(list(nlp(doc).sents)) == 1
    with pytest.raises(NlpextError, match="before the parser"):
        pipeline(overwrite=True)[0](doc)


def test_spacy_scores_it():
    nlp, _ = pipeline()
    gold = {"sent_starts": [1, 0, 1, 0, 1]}
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc("Go. Run fast Stop"), gold)])
    assert (scores["sents_p"], scores["sents_r"]) == pytest.approx((1 / 2, 1 / 3))


def sentences_of(lang, texts, **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("nlpext_sentences", config=config)
    return [[sentence.text for sentence in doc.sents] for doc in nlp.pipe(texts)]


@pytest.mark.parametrize("copies", [1, 50])
def test_a_batch_is_split_as_one_doc_is(copies):
    expected = [["Hello!", "How are you?"], [], ["It rained.", "We left."], ["ROOT"], []]
    texts = ["Hello!How are you?", "", "It rained.   We left.", "ROOT", ""]
    found = sentences_of("en", texts * copies)
    assert [[text.strip() for text in own] for own in found] == expected * copies


def test_abbreviations_are_a_setting_and_come_with_the_language():
    assert sentences_of("en", ["Ask Gral. Soto."], abbreviations=["Gral."]) == [["Ask Gral. Soto."]]
    assert sentences_of("es", ["Vino la Sra. Ruiz. Se fue."]) == [["Vino la Sra. Ruiz.", "Se fue."]]
    assert sentences_of("de", ["Er kam am 3. April. Gut."]) == [["Er kam am 3. April.", "Gut."]]
