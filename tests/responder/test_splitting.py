import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.responder.formats import read_entries

MARKDOWN = """---
title: Guide
---
# Guide

## Headers {#headers}

Requests carry **headers**.

For example, to send one:

```python
# not a heading
get(url, headers={"a": "b"})
```

Steps
-----

1. Open [the lid](lid.md).
2. Run `go <now>`.
"""
HTML = """<html><head><title>x</title><style>p {}</style></head><body>
<nav><ul><li><a href="a.html">Home</a></li></ul></nav><script>var a;</script>
<h1>Guide</h1><h2>Headers<a href="#headers">¶</a></h2>
<div>Requests carry <b>headers</b>.</div><p hidden>Draft.</p><p>For example, to send one:</p>
<pre><code class="language-python"># not a heading
<span>get</span>(url, headers={&quot;a&quot;: "b"})</code></pre>
<h2>Steps</h2><ol><li>Open <a href="lid.html">the lid</a>.<li><p>Run <code>go &lt;now></code>.</ol>
<footer>Copyright</footer></body></html>"""
PASSAGES = [
    (
        "Guide > Headers",
        "Requests carry headers.\n\nFor example, to send one:\n\n"
        '```python\n# not a heading\nget(url, headers={"a": "b"})\n```',
    ),
    ("Guide > Steps", "1. Open the lid.\n2. Run `go <now>`."),
]


def split(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_entries(folder / name)


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.md", MARKDOWN, [8, 20]),
        ("a.MD", "\ufeff" + MARKDOWN.replace("\n", "\r\n"), [8, 20]),
        ("a.html", HTML, [4, 7]),
        ("a.htm", '<?xml version="1.0" encoding="ISO-8859-1"?>' + HTML, [4, 7]),
    ],
)
def test_a_passage_keeps_its_headings_list_and_code(tmp_path, name, text, lines):
    entries = split(tmp_path, name, text)
    assert [(entry.meta["section"], entry.answer) for entry in entries] == PASSAGES
    assert [entry.id for entry in entries] == [f"{name}:{line}" for line in lines]


def test_plain_text_has_structure_too(tmp_path):
    text = "Setup\n=====\n\nType <this> & *that*:\n\n    make  all\n\n"
    text += "Use\n---\n\n    It is\n    easy.\n"
    entries = split(tmp_path, "a.txt", text)
    assert [(entry.meta["section"], entry.answer) for entry in entries] == [
        ("Setup", "Type <this> & *that*:\n\n```\nmake  all\n```"),
        ("Setup > Use", "It is easy."),
    ]


def test_an_admonition_is_prose(tmp_path):
    [entry] = split(tmp_path, "a.md", '# A\n\n!!! warning "Hot"\n\n    Mind the\n    steam.\n')
    assert entry.answer == "Hot:\n\nMind the steam."


def test_a_term_heads_its_definition(tmp_path):
    page = "<h1>Options</h1><dl><dt>--fast</dt><dd>Hurries.</dd><dt>--slow</dt><dd>Waits.</dd></dl>"
    assert [(e.id, e.meta["section"], e.answer) for e in split(tmp_path, "a.html", page)] == [
        ("a.html:1", "Options > --fast", "Hurries."),
        ("a.html:1.2", "Options > --slow", "Waits."),
    ]


def test_each_part_of_a_long_table_has_its_lead_in_and_header(tmp_path):
    rows = [f"code {number} | {'word ' * 20}end" for number in range(40)]
    entries = split(tmp_path, "a.md", "\n".join(["The codes:\n", "Code | Means", "--|--", *rows]))
    assert len(entries) > 1
    assert all(entry.answer.startswith("The codes:\n\nCode | Means\n") for entry in entries)
    assert [row for entry in entries for row in entry.answer.split("\n")[4:]] == rows
    assert all("<table>" in MarkdownIt().enable("table").render(e.answer) for e in entries)


def test_a_page_may_omit_its_head_and_body_tags(tmp_path):
    page = "<!doctype html><title>Tab</title><main><h1>Fuses</h1><p>Use 3 A.</p></main>"
    assert [entry.answer for entry in split(tmp_path, "a.html", page)] == ["Use 3 A."]


def test_a_page_that_cannot_be_read_to_its_end_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"a\.html:1: the HTML cannot be read"):
        split(tmp_path, "a.html", "<p>First.</p>" + "<div>" * 5000 + "Last.")


BLOCKS = (
    "{}.",
    "Do {}:",
    "- {}\n- b",
    "```\n{}\n```",
    "> {}",
    "a | b\n-|-\n{} | c",
    "<div>{}</div>",
)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(BLOCKS)), min_size=1, max_size=12))
def test_no_text_is_lost_or_moved(tmp_path_factory, blocks):
    text = "\n\n".join(
        "# H\n\n" * headed + form.format(f"w{i}") for i, (headed, form) in enumerate(blocks)
    )
    entries = split(tmp_path_factory.getbasetemp(), "a.md", text)
    found = re.findall(r"w\d+", " ".join(entry.answer for entry in entries))
    assert found == [f"w{i}" for i in range(len(blocks))]


def test_front_matter_gives_a_missing_title_and_the_contents_are_no_section(tmp_path):
    page = """---
description: "Remove what is unused."
title: prune
---
## Table of contents
### Usage
Run it.
"""
    found = [(e.meta["section"], e.meta["line"], e.answer) for e in split(tmp_path, "a.md", page)]
    assert found == [("prune", 2, "Remove what is unused."), ("prune > Usage", 7, "Run it.")]
