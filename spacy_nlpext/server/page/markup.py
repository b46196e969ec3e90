"""The pieces of HTML that layers are made of. Each function escapes the text that it is given."""

from collections.abc import Callable, Iterable, Sequence

from spacy.tokens import Doc, Span

from ...formats.canvas import Picture, escape

NOTHING = '<p class="note">None found.</p>'


def note(text: str) -> str:
    """Return a line that explains a layer."""
    return f'<p class="note">{escape(text)}</p>'


def figure(picture: Picture) -> str:
    """Return a picture, which the page shrinks to fit and offers to enlarge."""
    return f"<figure>{picture}</figure>"


def chips(texts: Iterable[object]) -> str:
    """Return each text in a box of its own."""
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return f'<ul class="chips">{items}</ul>' if items else NOTHING


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a table."""
    body = "".join(_row("td", row) for row in rows)
    return f"<table>{_row('th', header)}{body}</table>" if body else NOTHING


def marked(text: Span, marks: Iterable[tuple[Span, str]]) -> str:
    """Return a text with labels on some of its spans. Of two that cross, the later is left out."""
    source, at = text.doc, text.start
    parts: list[str] = []
    opened: list[tuple[int, str]] = []

    def write_up_to(position: int) -> None:
        nonlocal at
        while opened and opened[-1][0] <= position:
            end, label = opened.pop()
            parts.append(f"{escape(source[at:end].text)} <small>{escape(label)}</small></mark>")
            parts.append("" if opened and opened[-1][0] == end else source[end - 1].whitespace_)
            at = end
        parts.append(escape(source[at:position].text_with_ws))
        at = position

    for span, label in sorted(marks, key=lambda mark: (mark[0].start, -mark[0].end)):
        write_up_to(span.start)
        if not opened or span.end <= opened[-1][0]:
            parts.append("<mark>")
            opened.append((span.end, label))
    write_up_to(max(at, text.end, *(end for end, _ in opened)))
    return f'<p class="marked">{"".join(parts)}</p>'


def by_sentence(doc: Doc, draw: Callable[[Span], str]) -> str:
    """Return what `draw` makes of each sentence. Of several, all but the first are folded."""
    spans = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    sentences = [span for span in spans if span.text.strip()]
    if len(sentences) == 1:
        return draw(sentences[0])
    return "".join(
        f"<details{' open' * (number == 1)}><summary>{number}. {escape(sentence.text)}</summary>"
        f"{draw(sentence)}</details>"
        for number, sentence in enumerate(sentences, 1)
    )


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
