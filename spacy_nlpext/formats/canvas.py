"""Drawing SVG. All text passes through `escape`, so a user's words stay words."""

import html
import re
import unicodedata
from dataclasses import dataclass

from ..core.atomic import atomic_file
from ..core.errors import LimitError, NlpextError
from ..core.paths import PathLike
from .files import suffix_of

INK, FAINT, RULE, ACCENT = "#1f2933", "#66737f", "#c3ccd5", "#1565c0"
_FONT = "system-ui, 'Segoe UI', Helvetica, Arial, 'Noto Sans CJK SC', sans-serif"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
#: Words, pieces or cells in one picture.
MAX_ITEMS = 50_000


def escape(text: object) -> str:
    """Return text that is safe in markup. What XML cannot hold becomes U+FFFD."""
    return html.escape(_NOT_XML.sub("\ufffd", str(text)))


def check_size(n_items: int) -> None:
    """Refuse a picture too large to look at."""
    if n_items > MAX_ITEMS:
        raise LimitError(f"a picture may hold {MAX_ITEMS:,} items, got {n_items:,}: draw a part")


def text_width(text: str, size: float = 14) -> float:
    """Estimate how wide a text is drawn, erring on the wide side."""
    return size * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%—":
        return 1.0
    return 0.36 if character in "iljtfr.,:;'!| " else 0.74 if character.isupper() else 0.62


def shade(share: float, full: tuple[int, int, int] = (21, 101, 192)) -> str:
    """Return the colour that lies `share` of the way from white to `full`."""
    share = min(max(share, 0.0), 1.0)
    return "#" + "".join(f"{round(255 + (channel - 255) * share):02x}" for channel in full)


@dataclass(frozen=True)
class Picture:
    """SVG or HTML that shows itself in Jupyter. ``str()`` gives the markup."""

    markup: str

    def __str__(self) -> str:
        return self.markup

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto">{self.markup}</div>'

    def save(self, path: PathLike) -> None:
        """Write an .html file or, for an SVG picture, an .svg file."""
        endings = [".svg", ".html"] if self.markup.startswith("<svg") else [".html"]
        if suffix_of(path) not in endings:
            raise NlpextError(f"{path}: this picture is saved as {' or '.join(endings)}")
        head = '<!DOCTYPE html>\n<meta charset="utf-8">\n' if suffix_of(path) == ".html" else ""
        with atomic_file(path) as file:
            file.write(f"{head}{self.markup}\n".encode())


class Canvas:
    """Collects shapes. Keyword arguments are SVG attributes, with ``_`` for ``-``."""

    def __init__(self) -> None:
        self._shapes: list[str] = []

    def add(self, tag: str, content: str = "", **attributes: object) -> None:
        """Add an element whose content is already markup."""
        written = "".join(
            f' {name.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
            for name, value in attributes.items()
        )
        self._shapes.append(f"<{tag}{written}>{content}</{tag}>")

    def text(
        self,
        x: float,
        y: float,
        text: object,
        size: float = 14,
        anchor: str = "middle",
        **more: object,
    ) -> None:
        """Write a text with its baseline at `y`."""
        self.add("text", escape(text), x=x, y=y, font_size=size, text_anchor=anchor, **more)

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str = RULE) -> None:
        """Draw a straight line."""
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        tip: str = "",
        **more: object,
    ) -> None:
        """Draw a rectangle, with a tip to show under the pointer."""
        title = f"<title>{escape(tip)}</title>" if tip else ""
        self.add("rect", title, x=x, y=y, width=width, height=height, fill=fill, **more)

    def finish(self, width: float, height: float, description: str) -> Picture:
        """Return the picture, on white so that it reads on a dark page too."""
        size = f"{width:.0f}", f"{height:.0f}"
        return Picture(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" '
            f'viewBox="0 0 {size[0]} {size[1]}" role="img" aria-label="{escape(description)}" '
            f'font-family="{_FONT}" fill="{INK}">'
            f'<rect width="100%" height="100%" fill="#fff"></rect>{"".join(self._shapes)}</svg>'
        )
