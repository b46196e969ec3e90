"""Laying a tree out as SVG, with its words on one line."""

from typing import TYPE_CHECKING

from ..formats.canvas import ACCENT, FAINT, Canvas, Picture, check_size, text_width

if TYPE_CHECKING:
    from .tree import Tree

_MARGIN, _LEVEL, _GAP = 12, 42, 14


def picture_of(tree: "Tree") -> Picture:
    """Draw a tree."""
    nodes = tree.spans()
    check_size(len(nodes))
    words = tree.leaves()
    widths = [text_width(word, 15) for word in words]
    for node, start, end in nodes:
        if end - start == 1:
            widths[start] = max(widths[start], text_width(node.label, 13))
    centres, right = [], float(_MARGIN)
    for width in widths:
        centres.append(right + (width + _GAP) / 2)
        right += width + _GAP

    # A node stands over the middle of its outer children, one level above the highest.
    places: dict[int, tuple[float, int]] = {}
    below: dict[int, list[tuple[float, int]]] = {}
    ends = {id(node): end for node, _, end in nodes}
    for node, position, _ in reversed(nodes):
        children = below[id(node)] = []
        for child in node.children:
            children.append((centres[position], 0) if isinstance(child, str) else places[id(child)])
            position = position + 1 if isinstance(child, str) else ends[id(child)]
        outer = children or [(right, 0)]
        places[id(node)] = (outer[0][0] + outer[-1][0]) / 2, 1 + max(level for _, level in outer)

    canvas = Canvas()
    bottom = _MARGIN + 14 + _LEVEL * places[id(tree)][1]
    for node, _, _ in nodes:
        x, level = places[id(node)]
        y = bottom - _LEVEL * level
        colour, weight = (FAINT, 400) if node.is_tag else (ACCENT, 600)
        canvas.text(x, y, node.label, 13, fill=colour, font_weight=weight)
        for child_x, child_level in below[id(node)]:
            # Slant for one level only, then drop: a longer slant would cross other branches.
            path = f"{x:.1f},{y + 5} {child_x:.1f},{y + _LEVEL - 16} "
            path += f"{child_x:.1f},{bottom - _LEVEL * child_level - 16}"
            canvas.add("polyline", points=path, fill="none", stroke="#9aa5b1")
    for x, word in zip(centres, words, strict=True):
        canvas.text(x, bottom, word, 15)
    return canvas.finish(right + _MARGIN, bottom + _MARGIN + 4, f"Tree of: {' '.join(words)}")
