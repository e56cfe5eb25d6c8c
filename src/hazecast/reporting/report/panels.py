"""What the report's figures share: grids of panels, keys and labels that keep clear of each other."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hazecast.reporting.figures import MEDIUM, NARROW, SMALL_TEXT, WIDE
from hazecast.reporting.names import model_colour
from hazecast.reporting.report.data import ReportData
from hazecast.reporting.report.selection import figure_name
from hazecast.verification.comparison import Comparison

MARKERS = "os^vD<pPhX>d*8H"
"""So that colour alone need not tell models apart."""


def grid(
    count: int, x: str = "", y: str = "", *, height: float = 2.5, shared: bool = True
) -> tuple[Figure, list[Axes]]:
    """`count` panels, each `height` inches high in a row of three, with axis labels shown on the outer ones."""
    columns = count if count < 3 else 2 if count == 4 else 3
    rows = math.ceil(count / columns)
    size = ([NARROW, MEDIUM, WIDE][columns - 1], rows * height * (1 if columns == 3 else 1.15) + 1)
    figure = Figure(size, layout="constrained")
    panels = [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
    for number, axes in enumerate(panels):
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        axes.set_xlabel(x, visible=number >= count - columns)
        axes.set_ylabel(y, visible=number % columns == 0)
        if shared and number:
            axes.sharey(panels[0])
            axes.tick_params(labelleft=number % columns == 0)
    return figure, panels


def symbol(name: str, colour: str, marker: str = "", line: Any = "", **style: Any) -> Line2D:
    return Line2D([], [], label=name, color=colour, marker=marker, linestyle=line, **style)


def model_style(data: ReportData, model: str) -> dict[str, Any]:
    return {"color": model_colour(model), "marker": MARKERS[data.models[::-1].index(model) % len(MARKERS)]}


def model_symbols(data: ReportData, comparison: Comparison, models: Iterable[str], line: Any = "") -> list[Line2D]:
    return [
        Line2D([], [], label=figure_name(comparison, model), linestyle=line, **model_style(data, model))
        for model in models
    ]


def add_key(figure: Figure, symbols: Sequence[Artist]) -> None:
    """Under the panels, in as few rows as fit."""
    names = [str(artist.get_label()) for artist in symbols]
    inches = [0.45 + sum(0.068 if letter.isascii() else 0.115 for letter in name) for name in names]
    columns = len(names)
    while columns > 1 and sum(column.max() for column in np.array_split(inches, columns)) > NARROW:
        columns -= 1
    rows = math.ceil(len(names) / columns)
    columns = math.ceil(len(names) / rows)
    figure.legend(symbols, names, loc="outside lower center", ncols=columns, fontsize=SMALL_TEXT, columnspacing=1.2)
    figure.set_figheight(figure.get_figheight() + 0.18 * (rows - 1))


def add_colour_key(figure: Figure, shades: ScalarMappable, name: str, **options: Any) -> Colorbar:
    """Under the panels."""
    figure.set_figheight(figure.get_figheight() + 0.5)
    share = 3.2 / figure.get_figwidth()
    return figure.colorbar(
        shades, ax=figure.axes, location="bottom", label=name, shrink=share, aspect=25, pad=0.02, **options
    )
