"""The two things that a report holds: tables and charts."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

VIEW_COLUMNS = ["protocol", "level", "lead_day"]
View = dict[str, Any]
"""Values of some of `VIEW_COLUMNS`. The page has one menu for each, which every table follows."""
Row = dict[str, Any]


class MissingData(Exception):
    """An exhibit cannot be made. The message completes "This needs ..."."""


@dataclass(frozen=True)
class TableExhibit:
    rows: pd.DataFrame
    """As saved. The page shows the rows of one view at a time."""
    caption: str
    menus: dict[str, Any] = field(default_factory=dict)
    """Further columns to choose by, each with its first choice."""
    row_labels: int = 1
    """How many of the shown columns say which row it is. They stay in sight while the rest scroll."""
    ignores: tuple[str, ...] = ()
    """View columns whose menu it does not follow. One that has several values is shown as a column."""
    marked: pd.Series | None = None
    """Rows to pick out."""
    wide: bool = False
    """Whether it needs the page's whole width, however few its columns."""
    series: dict[str, Any] | None = None
    """For a table of places: what the page needs to draw each one's forecasts and observations."""

    def __post_init__(self) -> None:
        if self.rows.empty:
            raise MissingData("a forecast day that was also observed")


@dataclass(frozen=True)
class ChartExhibit:
    figure: Figure
    view: View
    caption: str
    rows: pd.DataFrame | None = None
    """The numbers behind it, where no table holds them."""
    subject: str = ""
    """What else its heading must say, for it to be understood when printed alone."""
