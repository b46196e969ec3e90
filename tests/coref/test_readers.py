import json

import pytest

from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.coref.clusters import components, grouped
from spacy_nlpext.coref.readers import read_chains
from spacy_nlpext.formats.corefud import read_entity_documents


def conllu(path, *sentences):
    """Write sentences whose words are ``form`` or ``form=brackets``."""
    lines = ["# global.Entity = eid-etype-identity"]
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, _, brackets = word.partition("=")
            lines.append("\t".join([str(number), form, *"_" * 7, f"Entity={brackets}"]))
        lines.append("")
    (file := path / "a.conllu").write_text("\n".join(lines), encoding="utf-8")
    return file


def chains(sample):
    texts = [sample.text[start:end] for start, end, _ in sample.spans]
    return grouped(texts, components(len(texts), [link[:2] for link in sample.links]).tolist())


def test_nested_mentions_across_sentences(tmp_path):
    file = conllu(
        tmp_path, "Ada=(2-animal(1-person-Ada_%28poet%29) cat=2) sat", "She=(1-person) too"
    )
    [sample] = read_chains(file)
    assert chains(sample) == [["Ada", "She"], ["Ada cat"]]
    assert {span.label for span in sample.spans} == {""}
    [document] = read_entity_documents(file)
    assert document.mentions[0].fields == {"etype": "person", "identity": "Ada_(poet)"}


def test_a_mention_within_one_of_its_own_entity(tmp_path):
    [sample] = read_chains(conllu(tmp_path, "the=(1 man his=(1) friends love=1)"))
    assert chains(sample) == [["the man his friends love", "his"]]


def test_a_discontinuous_mention_is_one(tmp_path):
    file = conllu(tmp_path, "a=(e1[1/2] man=e1[1/2]) came singing=(e1[2/2])", "he=(e1)")
    assert chains(*read_chains(file)) == [["a man came singing", "he"]]


def test_a_mention_of_an_empty_node_is_reported(tmp_path):
    file = conllu(tmp_path, "Ana=(1) canta")
    file.write_text(file.read_text() + "\t".join(["2.1", *"_" * 8, "Entity=(1)"]))
    with pytest.warns(NlpextWarning, match="1 mentions have no word"):
        assert (
            len(next(read_entity_documents(file)).mentions)
            == len(list(read_entity_documents(file)))
            == 1
        )


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("a b=(1", "a.conllu:3: entity 1 is not closed"),
        ("a=1) b", "a.conllu:2: entity 1 is closed, but"),
        ("a=B-PER b", "a.conllu:2: Entity=B-PER is not in bracket"),
        ("a b", "no word has Entity="),
    ],
)
def test_bad_brackets_name_their_line(tmp_path, sentence, message):
    with pytest.raises(DataError, match=message):
        list(read_chains(conllu(tmp_path, sentence)))


@pytest.mark.parametrize(
    ("extras", "relations"),
    [
        ([{"cluster": 0}, {"label": "PERSON"}, {"cluster": 0}], []),
        ([{"label": "PER", "cluster_id": n} for n in (1, 2, 1)], []),
        ([{"label": "PERSON"}] * 3, [{"head": 2, "child": 0, "label": "same"}]),
        ([{"label": "ada"}, {"label": "tom"}, {"label": "ada"}], None),
    ],
)
def test_json_lines_give_clusters_links_or_labels(tmp_path, extras, relations):
    spans = [{"start": i, "end": i + 1} | extra for i, extra in enumerate(extras)]
    record = {"words": ["Ada", "Tom", "she"], "spans": spans, "relations": relations}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert chains(*read_chains(tmp_path / "a.jsonl")) == [["Ada", "she"], ["Tom"]]


def test_a_long_document_is_cut_between_sentences(tmp_path):
    parts = list(read_chains(conllu(tmp_path, *["Ada=(1) sat"] * 12), longest=40))
    assert [chains(part) for part in parts] == [[["Ada"] * n] for n in (3, 4, 5)]
    assert all(len(part.words) == 2 * len(part.sentences) for part in parts)


def test_gum(corpus):
    samples = list(read_chains(corpus("gum/dev.conllu.xz")))
    assert (len(samples), sum(len(sample.spans) for sample in samples)) == (30, 7897)


def test_lists_of_clusters(tmp_path):
    record = {"text": "Ada Tom she", "clusters": [[[0, 3], {"start": 8, "end": 11}], [[4, 7]]]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert chains(*read_chains(tmp_path / "a.jsonl")) == [["Ada", "she"], ["Tom"]]


def test_clusters_whose_offsets_cut_words_are_refused(tmp_path):
    path = tmp_path / "x.jsonl"
    path.write_text('{"text": "Ada said she won", "source": "a", "clusters": [[[0, 2], [9, 11]]]}')
    with pytest.raises(DataError, match=r"x\.jsonl:1: .*inside a word, such as 'Ad'"):
        list(read_chains(path))
