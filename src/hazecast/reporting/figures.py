"""One style for figures. Workers import this to draw them, so it must stay light."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from hazecast.reporting.colours import INK, MUTED, RULE
from hazecast.reporting.fonts import figure_families

NARROW, MEDIUM, WIDE = 4.8, 8.0, 9.6
"""Inches. A narrow figure fits a phone, or one column of a journal. No panel or key is wider."""
SMALL_TEXT = 8
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # A name may hold dollar signs.
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Searching for it is slow.
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType. Journals refuse the default, Type 3.
}


@contextmanager
def styled(names: str = "") -> Iterator[None]:
    """Make and save figures inside this. It is quicker if given the `names` that they will show."""
    with mpl.rc_context(STYLE | {"font.family": figure_families(names)}):
        yield


def degrees_label(sides: str, degrees: float, position: int) -> str:
    return f"{abs(degrees):g}°{sides[int(degrees < 0)]}"


class PointLabels(Artist):
    """Names beside points. They are placed once the layout is known, and one that has no free spot is left out."""

    def __init__(self, axes: Axes, labels: Iterable[tuple[str, float, float]]) -> None:
        super().__init__()
        self._panel = axes
        style: dict[str, Any] = {"textcoords": "offset points", "fontsize": SMALL_TEXT, "in_layout": False}
        backing = {"boxstyle": "square,pad=0.05", "facecolor": "white", "alpha": 0.7, "linewidth": 0}
        self._labels = [axes.annotate(text, (x, y), (0, 0), bbox=backing, **style) for text, x, y in labels]
        self.set(zorder=0, in_layout=False)  # Drawn, and so placed, before the labels are.
        axes.add_artist(self)

    def draw(self, renderer: Any) -> None:
        frame = self._panel.get_window_extent(renderer)
        taken = [text.get_window_extent(renderer) for text in self._panel.texts if text not in self._labels]
        for text in self._labels:
            text.set_visible(True)
            for across, up in [(-1, 1), (1, -1), (1, 1), (-1, -1)]:
                text.set(position=(4 * across, 3 * up), ha=["", "left", "right"][across], va=["", "bottom", "top"][up])
                box = text.get_window_extent(renderer).padded(renderer.points_to_pixels(1))
                if frame.contains(*box.min) and frame.contains(*box.max) and not box.count_overlaps(taken):
                    taken.append(box)
                    break
            else:
                text.set_visible(False)
