import conllu
import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.conllu import read_documents, read_sentences
from spacy_nlpext.formats.files import read_text


def test_multiword_tokens_stand_for_their_parts_and_empty_nodes_are_left_out(tmp_path):
    rows = ["1-2 Du _", "1 De _", "2 le _", "2.1 bon _", "3 pain SpaceAfter=No", "4 . _"]
    lines = ["\t".join([i, form, *"_" * 7, misc]) for i, form, misc in map(str.split, rows)]
    path = tmp_path / "a.conllu"
    path.write_text("\n".join(["# sent_id = 7", *lines, "", "", *lines[1:3]]))
    first, second = read_sentences(path)
    assert (first.line, second.line, first.comments) == (2, 10, {"sent_id": "7"})
    assert first.surface_tokens() == ["Du", " ", "pain", "."]
    assert second.surface_tokens() == ["De", " ", "le"]


def write(path, text):
    """Write rows of ID, FORM, HEAD and MISC, parted by semicolons, as CoNLL-U."""
    lines = []
    for row in map(str.strip, text.split(";")):
        if row and not row.startswith("#"):
            number, form, head, misc = [*row.split(), "_", "_"][:4]
            row = "\t".join([number, form, *"____", head, *"__", misc])
        lines.append(row)
    path.write_text("\n".join(lines))
    return path


def test_words_contractions_and_empty_nodes_are_kept_apart(tmp_path):
    rows = "0.1 x; 1-2 don't _ SpaceAfter=No; 1 do 0; 2 n't 1; 2.1 go; 3 ! 1 Entity=(e1-a=b)|A=1"
    [sentence] = read_sentences(write(tmp_path / "a.conllu", rows))
    assert [(word.form, word.head, word.line) for word in sentence.words] == [
        ("do", 0, 3),
        ("n't", 1, 4),
        ("!", 1, 6),
    ]
    assert [node.id for node in sentence.empty_nodes] == ["0.1", "2.1"]
    assert sentence.contractions[0][:2] == (0, 2)
    assert sentence.spaces() == [False, False, True]
    assert [sentence.words[2].note(key) for key in ("Entity", "B")] == ["(e1-a=b)", None]


def test_documents_start_with_each_file_and_each_newdoc(tmp_path):
    write(tmp_path / "a.conllu", "1 a;; 1 b;; # newdoc;; 1 c;; # newdoc id = 4; 1 d")
    write(tmp_path / "b.conllu", "1 e")
    documents = [[s.words[0].form for s in document] for document in read_documents(tmp_path)]
    assert documents == [["a", "b"], ["c"], ["d"], ["e"]]


def test_columns_may_be_left_out_added_or_parted_by_spaces(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text("1\tOwls\towl\tNOUN\n\n1 go _ _ _ _ 0 root _ _ go.01 V\n\n1\tNew York\t\tX\n")
    short, long, spaced = (sentence.words[0] for sentence in read_sentences(path))
    assert (short.upos, short.xpos, short.head) == ("NOUN", None, None)
    assert (long.lemma, long.head, long.extra) == (None, 0, ("go.01", "V"))
    assert (spaced.form, spaced.lemma, spaced.upos) == ("New York", None, "X")


def test_a_missing_blank_line_still_ends_a_sentence(tmp_path):
    path = write(tmp_path / "a.conllu", "1 a; 2 b; 1-2 cd; 1 c; 2 d; 1 e; # sent_id = 4; 1 f")
    assert [len(sentence.words) for sentence in read_sentences(path)] == [2, 2, 1, 1]


def test_rows_numbered_from_zero_give_their_words(tmp_path):
    [sentence] = read_sentences(write(tmp_path / "a.conllu", "0 a 9; 1 b; 2 c"), trees=False)
    assert sentence.surface_tokens() == ["a", " ", "b", " ", "c"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1 a; 3 b", "2: expected word 2, but the ID is 3"),
        ("1 a; x b", "2: not CoNLL-U"),
        ("1 a 0; 2 b 3", "2: the HEAD is 3, but the sentence has 2 words"),
        ("1 a -1", "1: the HEAD must be"),
        ("1 a 0; 2 b 3; 3 c 2", "2: the heads form a cycle"),
        ("1 a 1", "1: the heads form a cycle"),
        ("1-3 ab; 1 a; 2 b", "1: 1-3 is not a range"),
        ("0.1 a", "1: the sentence has no words"),
        ("# text = a", " the file holds no CoNLL-U sentence"),
    ],
)
def test_a_fault_is_reported_with_its_line(tmp_path, rows, message):
    with pytest.raises(DataError, match=f"a.conllu:{message}"):
        list(read_sentences(write(tmp_path / "a.conllu", rows)))


def test_a_row_cut_short_is_reported(tmp_path):
    path = write(tmp_path / "a.conllu", "1 a 0;")
    path.write_text(path.read_text() + "2\tb\tb\tX")
    with pytest.raises(DataError, match="2: the row has 4 columns"):
        list(read_sentences(path))


def test_a_treebank_reads_as_in_the_conllu_library(corpus):
    path = corpus("ud_english_ewt/en_ewt-ud-dev.conllu.gz")
    theirs = conllu.parse(read_text(path))
    for sentence, peer in zip(read_sentences(path), theirs, strict=True):
        words = [token for token in peer if isinstance(token["id"], int)]
        assert [(w.form, w.upos, w.head, w.deprel) for w in sentence.words] == [
            (w["form"], w["upos"], w["head"], w["deprel"]) for w in words
        ]
