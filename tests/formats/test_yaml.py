import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.yaml import parse_yaml, read_yaml


def test_scalars_follow_yaml_1_2():
    values = parse_yaml("a: [no, on, true, 010, 1.5, ~, 2024-01-02, 1:30]\n7: x", "f")
    assert values == {"a": ["no", "on", True, 10, 1.5, None, "2024-01-02", "1:30"], "7": "x"}
    assert values.sequence("a").text(3) == "010"


def test_values_know_their_lines(tmp_path):
    path = tmp_path / "a.yml"
    path.write_bytes(b"\xef\xbb\xbf# c\r\nitems:\r\n- name: x\r\n  text: |\r\n    one\r\n")
    item = read_yaml(path).sequence("items").mapping(0)
    assert (item.line, item.line_of("text"), item["text"]) == (3, 5, "one\n")
    assert str(item.error("wrong", "name")) == f"{path}:3: wrong"


def test_absent_and_null_collections_are_empty():
    values = parse_yaml("a:\n", "f")
    assert values.sequence("a") == [] and values.mapping("b") == {}
    assert parse_yaml("# nothing\n---\n", "f") == {}


def test_merges_and_aliases():
    values = parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "f")
    assert values["b"] == {"x": 1, "y": 3}


def test_aliases_do_not_multiply_the_work():
    levels = [f"l{i}: &l{i} [*l{i - 1}, *l{i - 1}]" for i in range(1, 60)]
    values = parse_yaml("\n".join(["l0: &l0 [x]", *levels]), "f")
    assert values["l59"][0] is values["l58"]


def test_tags_build_no_object():
    assert parse_yaml("a: !!python/name:os.getcwd b", "f") == {"a": "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: [\nc: 2", "f:3: not valid YAML"),
        ("a: 1\na: 2", "f:2: the key 'a' appears twice"),
        ("a: 1\nb: \x00", "f:2: not valid YAML"),
        ("- a", "f:1: the file must be a mapping"),
        ("a: 1\n---\nb: 2", "f:3: a second YAML document"),
        ("a: &a [*a]", "holds itself"),
        ("a: {{name}}", "f:1: a key must be a text"),
    ],
)
def test_faults_name_their_line(text, message):
    with pytest.raises(DataError, match=message):
        parse_yaml(text, "f")


def test_checked_access_names_the_item():
    with pytest.raises(DataError, match="f:2: 'b' must be a list"):
        parse_yaml("a: 1\nb: x", "f").sequence("b")
