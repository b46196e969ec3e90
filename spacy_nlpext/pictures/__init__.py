"""Pictures of each layer. Each shows itself in Jupyter, and has ``save(path)``."""

from ..formats.canvas import Picture
from .arcs import draw_arcs, draw_dependencies
from .curves import draw_curves
from .grids import draw_attention, draw_confusion
from .lattice import draw_lattice
from .slots import draw_slots
from .strips import draw_subwords, draw_surprisal
from .tree import draw_tree

__all__ = [
    "Picture",
    "draw_arcs",
    "draw_attention",
    "draw_confusion",
    "draw_curves",
    "draw_dependencies",
    "draw_lattice",
    "draw_slots",
    "draw_subwords",
    "draw_surprisal",
    "draw_tree",
]
