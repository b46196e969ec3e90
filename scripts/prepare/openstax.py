"""Paragraphs, glossary entries and review questions of five OpenStax textbooks.

Four books are in Markdown and one is in CNXML. Whatever needs a figure, a table or a displayed
formula to be understood is left out.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree, html
from markdown_it import MarkdownIt

from .files import Files, as_jsonl

_BOOKS = ("Concepts of Biology", "Biology", "Chemistry", "Astronomy", "Physics")
_MIN_WORDS, _MAX_FORMULA = 15, 60
#: Stand in the text for a reference to a figure, and for a formula that does not fit on a line.
_REFERENCE, _FORMULA = "\ue000", "\ue001"
_MATH = {"msub": "{}{}", "msup": "{}^{}", "msubsup": "{}{}^{}", "mfrac": "{}/{}", "msqrt": "√{}"}
_MATH_TOKENS = {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "semantics"}
_PROSE_BOXES = re.compile(
    r"summary|everyday|career|evolution|portrait|interconnect|basics|connections|voyagers"
    r"|(links-to|fun-in|work-in|boundless)-physics"
)
_BACK_MATTER = re.compile(
    r"Learning Objectives|For Further|Collaborative|Figuring|Footnotes|Key Equations|.*Questions"
    r"|Free Response|Art Connections|.*Exercises"
)
_NEEDS_A_PICTURE = re.compile(
    rf"{_REFERENCE}|https?:|www\.|\b(this|the) (figure|video|link|animation|simulation)\b", re.I
)
_NOT_IN_WORDS = re.compile(
    r"\([a-d]\)|=|\b(draw|sketch|calculate|compute|estimate|will vary|appendix|how many|probability"
    r"|ratio|crossed)\b",
    re.I,
)
_CHEMICAL_PROBLEM = re.compile(
    r"\b(\d+|following|these|below|determine|write|balance|complete|convert|give)\b|⟶|⇌", re.I
)

Element = Any


def convert(*sources: Path) -> Files:
    files: dict[str, dict[Any, dict[str, Any]]] = {"passages": {}, "glossary": {}, "questions": {}}
    for book, source in zip(_BOOKS, sources, strict=True):
        is_markdown = (source / "SUMMARY.md").exists()
        for section, page in (_markdown_pages if is_markdown else _cnxml_pages)(source):
            place = {"book": book, "section": section}
            for text in filter(None, map(_passage, _paragraphs(page))):
                files["passages"].setdefault((book, text), {**place, "text": text})
            for term, meaning in _glossary(page):
                if not _NEEDS_A_PICTURE.search(meaning) and _FORMULA not in term + meaning:
                    entry = {"book": book, "term": term, "definition": meaning}
                    files["glossary"].setdefault((book, term, meaning), entry)
            for question in _questions(page, book):
                files["questions"].setdefault((book, str(question)), place | question)
    for name, records in files.items():
        yield f"{name}.jsonl.{'xz' if name == 'passages' else 'gz'}", as_jsonl(records.values())


def _markdown_pages(source: Path) -> Iterator[tuple[str, Element]]:
    parser, chapter = MarkdownIt("commonmark").enable("table"), ""
    for line in (source / "SUMMARY.md").read_text("utf-8").splitlines():
        link = re.search(r"\[(.*)\]\((.*)\)", line)
        title = re.sub(r"<.*?>|\*|\\", "", link[1] if link else line.partition("} ")[2])
        if kind := re.search(r"\{: \.(\w+)\}", line):
            chapter = title if kind[1] == "chapter" else ""
        if link and chapter:
            text = (source / link[2]).read_text("utf-8").split("---\n", 2)[2]
            text = re.sub(r"\[\\\[link\\\]\]\(.*?\)", _REFERENCE, re.sub(r"\{:[^{}]*\}", "", text))
            # Kramdown reads Markdown inside a div and ends a paragraph at no inline formula.
            text = re.sub(r"^</?(div|section)\b.*>$", r"\n\g<0>\n", text, flags=re.MULTILINE)
            text = re.sub(r"(</math>)\n\n ", r"\1 ", text)
            page = html.fragment_fromstring(parser.render(text), create_parent=True)
            yield f"{chapter} / {'Introduction' if kind else title}", page


def _cnxml_pages(source: Path) -> Iterator[tuple[str, Element]]:
    collection = etree.parse(source / "collections/physics.collection.xml")
    for chapter in collection.iterfind(".//{*}subcollection"):
        for module in chapter.iterfind("{*}content/{*}module"):
            page = etree.parse(source / f"modules/{module.get('document')}/index.cnxml").getroot()
            for element in page.iter(etree.Element):
                element.tag = etree.QName(element).localname
            yield f"{chapter.findtext('{*}title')} / {_text(page.find('title'))}", page


def _paragraphs(parent: Element) -> Iterator[Element]:
    """Yield the paragraphs of the body, of summaries and of boxes that are meant for reading."""
    is_body = True
    for child in parent:
        if child.tag == "h3":
            is_body = not _BACK_MATTER.match(_text(child))
        elif is_body and child.tag in ("p", "para"):
            yield child
        elif is_body and child.tag in ("content", "section", "note", "div"):
            kind = child.get("class")
            if _PROSE_BOXES.search(kind) if kind else child.tag in ("content", "section"):
                yield from _paragraphs(child)


def _passage(paragraph: Element) -> str | None:
    shown = rf",? as (shown|illustrated|seen) in {_REFERENCE}(?=\.)"
    text = re.sub(rf" ?\([^()]*{_REFERENCE}[^()]*\)|{shown}", "", _text(paragraph))
    sentences = re.findall(r".*?[.!?][”’)]*(?= [A-Z“(\ue000]|$) ?", text)
    text = "".join(found for found in sentences if not _NEEDS_A_PICTURE.search(found)).strip()
    is_whole = _FORMULA not in text and text.count("(") == text.count(")")
    is_prose = len(text.split()) >= _MIN_WORDS and (text[0].isupper() or text[0] == "“")
    return text if is_whole and is_prose else None


def _glossary(page: Element) -> Iterator[tuple[str, str]]:
    for entry in page.iterfind("glossary/definition"):
        yield _text(entry.find("term")), _text(entry.find("meaning"))
    for box in page.iterfind(".//div[@data-type='glossary']"):
        for entry in " ".join(map(_text, box.iter("p"))).split(" ^ "):
            term, _, meaning = entry.partition(" : ")
            if meaning:
                yield term, meaning


def _questions(page: Element, book: str) -> Iterator[dict[str, Any]]:
    for exercise in page.iterfind("div[@data-type='exercise']"):
        problem, solution = (
            exercise.find(f"div[@data-type='{x}']") for x in ("problem", "solution")
        )
        if solution is None or exercise.find(".//img") is not None:
            continue
        asked, answer = (" ".join(map(_text, x.findall("p"))) for x in (problem, solution))
        record: dict[str, Any] = {"question": asked, "answer": answer}
        if choices := [_text(item) for item in problem.iterfind("ol/li")]:
            keys = dict(zip("ABCDE", choices, strict=False))
            record |= {"answer": keys.get(answer.strip(". ").upper()), "choices": choices}
        text = " ".join([asked, answer, *choices])
        is_problem = book == "Chemistry" and _CHEMICAL_PROBLEM.search(asked)
        is_in_words = not (is_problem or _NOT_IN_WORDS.search(text) or _FORMULA in text)
        if asked and record["answer"] and is_in_words and not _NEEDS_A_PICTURE.search(text):
            yield record


def _text(element: Element) -> str:
    return " ".join(_inner(element).split())


def _inner(element: Element) -> str:
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def _inline(element: Element) -> str:
    if element.tag == "math":
        formula = _formula(element)
        return formula if len(formula) <= _MAX_FORMULA else _FORMULA
    if element.tag == "link" and not element.text:
        return _REFERENCE
    is_aside = element.tag in ("title", "footnote", "figure", "list", "equation", "table", "note")
    if is_aside or element.get("data-type") in ("title", "footnote-number", "media"):
        return ""
    text = _inner(element)
    is_raised = element.tag == "sup" and not re.fullmatch(r"[-+−–′'°]|st|nd|rd|th", text)
    return f"^{text}" if is_raised else text


def _formula(element: Element) -> str:
    parts = [_formula(child) for child in element if "annotation" not in str(child.tag)]
    if element.tag in _MATH_TOKENS:
        return (element.text or "").strip() + "".join(parts)
    layout = _MATH.get(element.tag, "")
    return layout.format(*parts) if layout and layout.count("{") == len(parts) else _FORMULA
