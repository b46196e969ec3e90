"""Reading Markdown, HTML and plain text as headings, paragraphs, lists, tables and code blocks.

markdown-it turns Markdown and text into HTML, so one walk over lxml's tree serves all three. A
block's text is plain, with Markdown's marks for code, list items and table cells.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from lxml import etree
from markdown_it import MarkdownIt

from ..core.errors import DataError

MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm")

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_TERM_LEVEL = 7
_LISTS = ("ul", "ol")
_INLINE = frozenset(
    """a abbr b bdi bdo big br cite code data del dfn em font i img ins kbd label mark q s samp
    small span strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)
# Not the whole head: libxml2 leaves HTML5's elements in it if a page omits its optional tags.
_NOT_CONTENT = """
    //title | //script | //style | //template | //noscript | //svg | //nav | //button | //select
    | //*[self::header or self::footer or self::aside][not(ancestor::main or ancestor::article
          or ancestor::section or ancestor::*[@role="main"] or .//h1)]
    | //*[@hidden or @aria-hidden="true" or @role="navigation" or @role="search"]
    | //a[starts-with(@href, "#")][contains("#¶§🔗", normalize-space())]
"""
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n[\w\"'-]+ *[:=].*?\n\1[ \t]*$", re.S | re.M)
_FRONT_FIELD = re.compile(r"""^(title|description) *[:=] *(["']?)([^\s|>"'].*?)\2 *$""", re.M)
# MkDocs' admonitions and tabs indent their content, which CommonMark would read as code.
_ADMONITION = re.compile(
    r"""^(?:(?:!!!|\?\?\?\+?) +(\w+)|===(?= "))(?: +"(.*)")?.*\n((?:(?:    .*|[ \t]*)\n)*)""", re.M
)
_HEADING_ID = re.compile(r"\s*\{:? *#[^{}]*\}$")


class Block(NamedTuple):
    """A part of a document."""

    kind: Literal["heading", "paragraph", "list", "table", "code"]
    #: A list's items, or a table's rows from its header on. Any other block has one.
    items: list[str]
    #: Where it starts in the file, from 1.
    line: int
    #: For a heading: 1 to 6, 0 for the title in front matter, and more for a definition's term.
    level: int = 0

    @property
    def text(self) -> str:
        """The items, a line each. A table has Markdown's delimiter row after its header."""
        if self.kind == "table" and self.items and (n_bars := self.items[0].count(" | ")):
            return "\n".join([self.items[0], "---" + " | ---" * n_bars, *self.items[1:]])
        return "\n".join(self.items)


def markdown_blocks(text: str) -> list[Block]:
    """Parse CommonMark with tables. Front matter gives the title and description that it lacks."""
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    text = "\n" * front.count("\n") + text.removeprefix(front)
    text = _ADMONITION.sub(_without_indent, text + "\n")
    blocks = _parse(_rendered(MarkdownIt("commonmark").enable("table"), text), is_rendered=True)
    fields = {
        field[1]: ([field[3]], front.count("\n", 0, field.start()) + 1)
        for field in _FRONT_FIELD.finditer(front)
    }
    if "title" not in fields or (blocks and blocks[0].level == 1):
        return blocks
    summary = [Block("paragraph", *fields["description"])] if "description" in fields else []
    return [Block("heading", *fields["title"], level=0), *summary, *blocks]


def text_blocks(text: str) -> list[Block]:
    """Parse plain text: underlined or ``#`` headings, lists, and code indented after a colon."""
    parser = MarkdownIt("zero").enable(["heading", "lheading", "hr", "list", "code", "fence"])
    blocks: list[Block] = []
    for block in _parse(_rendered(parser, textwrap.dedent(text)), is_rendered=True):
        if block.kind == "code" and not (blocks and blocks[-1].text.endswith(":")):
            prose = block.text.partition("\n")[2].rpartition("\n")[0]
            for match in re.finditer(r"(?:.*\S.*\n?)+", prose):
                line = block.line + prose.count("\n", 0, match.start())
                blocks.append(Block("paragraph", [" ".join(match[0].split())], line))
        else:
            blocks.append(block)
    return blocks


def html_blocks(text: str) -> list[Block]:
    """Parse a page's main content, without its navigation, scripts and hidden parts."""
    return _parse(text, is_rendered=False)


def _parse(text: str, is_rendered: bool) -> list[Block]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode("utf-8", "replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():  # the rest of the page would be lost
        if root is not None:
            raise DataError(f"the HTML cannot be read: {error.message.strip()}", line=error.line)
    if root is None:
        return []
    for element in root.xpath(_NOT_CONTENT):
        element.clear(keep_tail=True)
    _number_lines(root, is_rendered)
    main = root.xpath('//main | //*[@role="main"]')
    return list(_blocks(main[0] if main else root, _TERM_LEVEL))


def _without_indent(match: re.Match[str]) -> str:
    title = match[2] or (match[1] or "").capitalize()
    return f"{title}:\n" + re.sub(r"(?m)^    ", "", match[3])


def _rendered(parser: MarkdownIt, text: str) -> str:
    """Return HTML whose elements say in ``data-line`` where they were in the text."""
    tokens = parser.parse(text)
    for token in tokens:
        if token.map and token.type == "html_block":
            token.content = f'<wbr data-line="{token.map[0] + 1}">{token.content}'
        elif token.map and token.type != "inline":
            token.attrSet("data-line", token.map[0] + 1)
    return parser.renderer.render(tokens, parser.options, {})  # type: ignore[no-any-return]


def _line(element: Any) -> int:
    return int(element.get("data-line"))


def _number_lines(root: Any, is_rendered: bool) -> None:
    """Give each element its line. HTML inside Markdown has that of the block that it is in."""
    line = "1"
    for element in root.iter():
        marked = element[0] if element.tag == "pre" and len(element) else element
        if not is_rendered:
            line = str(element.sourceline or line)
        elif marked.get("data-line", "").isdecimal():
            line = marked.get("data-line")
        element.set("data-line", line)


def _blocks(parent: Any, term_level: int) -> Iterator[Block]:
    """Yield an element's blocks. Text between them is a paragraph."""
    run, first = [parent.text or ""], parent
    for child in [*parent, None]:
        if child is not None and child.tag in _INLINE and not _holds_blocks(child):
            run += [_inline(child), child.tail or ""]
            continue
        if (text := " ".join("".join(run).split())) and not _is_link(parent, text):
            yield Block("paragraph", [text], _line(first))
        if child is not None:
            yield from (block for block in _block(child, term_level) if block.text.strip())
            run, first = [child.tail or ""], child


def _block(element: Any, term_level: int) -> Iterator[Block]:
    tag = element.tag
    if tag in _HEADINGS or tag == "dt":
        title = _HEADING_ID.sub("", " ".join("".join(element.itertext()).split()))
        yield Block("heading", [title], _line(element), _HEADINGS.get(tag, term_level))
    elif tag == "pre":
        yield Block("code", [_fenced(element)], _line(element))
    elif tag in _LISTS:
        yield Block("list", list(_items(element)), _line(element))
    elif tag == "table" and not element.xpath(".//table | .//pre | .//h1 | .//h2 | .//h3"):
        rows = (row.xpath("th | td") for row in element.iter("tr"))
        cells = ([" ".join(_text(cell).split()) for cell in row] for row in rows)
        yield Block("table", [" | ".join(row) for row in cells if any(row)], _line(element))
    else:
        yield from _blocks(element, term_level + (tag == "dd"))


def _items(element: Any) -> Iterator[str]:
    start = element.get("start", "")
    for number, item in enumerate(element, int(start) if start.isdecimal() else 1):
        if text := _text(item):
            marker = f"{number}. " if element.tag == "ol" else "- "
            yield marker + textwrap.indent(text, " " * len(marker)).lstrip()


def _text(element: Any) -> str:
    return "\n".join(block.text for block in _blocks(element, _TERM_LEVEL))


def _fenced(element: Any) -> str:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    code = "".join(element.itertext()).strip("\n").rstrip()
    classes = " ".join(element.xpath("@class | code/@class"))
    language = re.search(r"\blanguage-([\w+#-]+)", classes)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"{fence}{language[1] if language else ''}\n{code}\n{fence}" if code else ""


def _inline(element: Any) -> str:
    if element.tag in ("code", "kbd", "tt"):
        code = "".join(element.itertext())
        return f"`{code}`" if code.strip() else code
    inner = (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)
    return {"br": " ", "sup": "^" * inner[:1].isalnum()}.get(element.tag, "") + inner


def _holds_blocks(element: Any) -> bool:
    return any(child.tag not in _INLINE for child in element.iterdescendants())


def _is_link(parent: Any, text: str) -> bool:
    """Say whether a text is only a link to another part of the manual, as in its contents."""
    links = (link for link in parent.iterfind("a") if ":" not in link.get("href", ":"))
    return any(" ".join(_inline(link).split()) == text for link in links)
