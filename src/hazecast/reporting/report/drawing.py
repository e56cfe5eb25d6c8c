"""A figure as a PDF, and as the page shows it: in pieces that flow into as many columns as the screen has room for.

In print, panels share their axis labels. On a phone they stand one above another, so each piece gets its own.
"""

import io
import re
import textwrap
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from markupsafe import Markup, escape
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox, offset_copy
from PIL import Image

from hazecast.reporting.colours import MUTED
from hazecast.reporting.figures import SMALL_TEXT, styled
from hazecast.reporting.fonts import figure_families

PADDING_INCHES = 0.05
PREVIEW_DPI = 130
HEADING_LETTERS_AN_INCH = 15


class SvgPiece(NamedTuple):
    svg: Markup
    inches: float


class SvgPieces(NamedTuple):
    panels: list[SvgPiece]
    columns: int
    keys: list[SvgPiece]


class Drawing(NamedTuple):
    pdf: bytes
    preview: Image.Image | None
    pieces: SvgPieces
    words: str
    """All of the figure's text."""


def load_fonts() -> None:
    figure_families("")


def draw(figure: Figure, name: str, title: str, heading: str, site_names: str, with_preview: bool) -> Drawing:
    """This uses the figure up. `name` must be unique on the page."""
    with styled(site_names):
        words = " ".join(text.get_text() for text in figure.findobj(Text) if isinstance(text, Text))
        lines = textwrap.fill(heading, int(HEADING_LETTERS_AN_INCH * figure.get_figwidth()))
        figure.suptitle(lines, x=0.01, ha="left", size=SMALL_TEXT, color=MUTED)
        _fix_layout(figure)
        figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"Title": title, "CreationDate": None})
        preview = _image(figure) if with_preview else None
        return Drawing(pdf.getvalue(), preview, _cut_into_pieces(figure, name, title), words)


def _fix_layout(figure: Figure) -> None:
    """A figure that keeps its layout engine is drawn twice for every file."""
    FigureCanvasAgg(figure)  # It remembers the sizes of texts, which would otherwise be measured at every step.
    _pin_axis_labels(figure)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)


def _pin_axis_labels(figure: Figure) -> None:
    """Otherwise every tick label is measured again whenever a panel is measured or drawn."""
    below, left = ({axes: _label_offset(axes, side) for axes in figure.axes} for side in (1, 0))
    for axes in figure.axes:
        # A panel that shares its tick labels with another shows them as a piece.
        leftmost = min(left[other] for other in axes.get_shared_y_axes().get_siblings(axes))
        axes.xaxis.set_label_coords(0.5, 0, offset_copy(axes.transAxes, figure, y=below[axes]))
        axes.yaxis.set_label_coords(0, 0.5, offset_copy(axes.transAxes, figure, x=leftmost))


def _label_offset(axes: Axes, coordinate: int) -> float:
    """In inches from a panel's lower left corner, along x (0) or y (1), to the label of the other axis."""
    axis = (axes.yaxis, axes.xaxis)[coordinate]
    if not axis.get_label_text():
        return 0
    axis.get_tightbbox()  # It places the label, in pixels.
    return (axis.label.get_position()[coordinate] - axes.bbox.min[coordinate]) / axes.figure.dpi


def _image(figure: Figure) -> Image.Image:
    figure.savefig(file := io.BytesIO(), format="tiff", dpi=PREVIEW_DPI)  # It is packed once, when it is saved.
    return Image.open(file).convert("RGB")


def _cut_into_pieces(figure: Figure, name: str, title: str) -> SvgPieces:
    panels = [axes for axes in figure.axes if axes.get_subplotspec()]
    keys: list[Artist] = [*figure.legends, *(colour_bar for colour_bar in figure.axes if colour_bar not in panels)]
    for axes in panels:
        axes.tick_params(labelleft=True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set_visible(True)
    boxes = [*_equally_padded(panels), *map(_extent, keys)]
    for artist in figure.get_children():
        artist.set_visible(False)
    pieces = []
    for order, (artist, box) in enumerate(zip([*panels, *keys], boxes, strict=True)):
        inches = box.transformed(figure.dpi_scale_trans.inverted()).padded(PADDING_INCHES)
        part = "key" if artist in keys else panels[order].get_title("left")
        artist.set_visible(True)
        pieces.append(SvgPiece(_svg(figure, f"{name} {order}", f"{title}: {part or 'chart'}", inches), inches.width))
        artist.set_visible(False)
    columns = max(spec.get_geometry()[1] for axes in panels if (spec := axes.get_subplotspec()))
    return SvgPieces(pieces[: len(panels)], columns, pieces[len(panels) :])


def _extent(artist: Artist) -> Bbox:
    return artist.get_tightbbox() or artist.get_window_extent()


def _equally_padded(panels: list[Axes]) -> list[Bbox]:
    """Each panel's box, in pixels, with the widest margins that any of them needs, so that they line up."""
    margins = np.array([np.subtract(_extent(axes).extents, axes.bbox.extents) for axes in panels])
    widest = np.r_[margins[:, :2].min(axis=0), margins[:, 2:].max(axis=0)]
    return [Bbox.from_extents(*(axes.bbox.extents + widest)) for axes in panels]


def _svg(figure: Figure, name: str, description: str, inches: Bbox) -> Markup:
    """An <svg> as wide as its container, of the part in `inches`. `name` keeps its clip paths apart from others'."""
    file = io.StringIO()
    with mpl.rc_context({"svg.hashsalt": name}):
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", bbox_inches=inches, metadata=metadata)
    svg = file.getvalue()
    body = svg[svg.index(">", svg.index("<svg")) + 1 :]
    body = re.sub(r"<[^>]+>", lambda tag: _trimmed(tag[0]), re.sub(r"<style.*?</style>", "", body, count=1))
    width, height = (72 * side for side in inches.size)
    head = f'<svg class="chart" role="img" aria-label="{escape(description)}" viewBox="0 0 {width:g} {height:g}">'
    return Markup(head + body)


def _trimmed(tag: str) -> str:
    """Without ids that would repeat, fonts that the page replaces, or digits that no screen shows."""
    if tag.startswith("<g id="):
        return re.sub(r' id="[^"]*"', "", tag)
    if tag.startswith("<text"):
        return re.sub(r"font-family: [^;\"]*;? ?", "", tag)
    if tag.startswith(("<path", "<use")) and "transform" not in tag:
        return re.sub(r"(\.\d\d)\d+", r"\1", tag).replace(" \n", " ")
    return tag
