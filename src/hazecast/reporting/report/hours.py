"""How near the hourly curves came."""

import pandas as pd

from hazecast.reporting.names import lead_name, model_colour, model_label
from hazecast.reporting.report.data import ReportData
from hazecast.reporting.report.exhibits import ChartExhibit, TableExhibit
from hazecast.reporting.report.panels import add_key, grid, symbol

PROTOCOL = "forward"
LINE_STYLES = ["-", "--", "-.", ":"]


def _hourly_scores(data: ReportData) -> pd.DataFrame:
    table = data.table("hourly_scores", "hourly forecasts: run the blend or the forests under the forward protocol")
    return table.drop(columns=["unit", "note"], errors="ignore").assign(protocol=PROTOCOL)


def hourly_errors(data: ReportData) -> TableExhibit:
    rows = _hourly_scores(data)
    return TableExhibit(
        rows[rows["hour"].isna()].drop(columns="hour"),
        "Each hour from the issue time on, where n counts the hours that the curves share.",
    )


def errors_by_hour(data: ReportData) -> ChartExhibit:
    table = _hourly_scores(data).dropna(subset="hour").astype({"hour": int})
    level = "district" if "district" in set(table["level"]) else "site"
    figure, [axes] = grid(1, "Noon, local standard time", f"RMSE, {data.unit}", height=2.3)
    symbols = []
    for order, (model, rows) in enumerate(table[table["level"] == level].groupby("model", sort=False)):
        line = LINE_STYLES[order % len(LINE_STYLES)]
        axes.plot(rows["hour"], rows["rmse"], color=model_colour(model), linestyle=line)
        symbols.append(symbol(model_label(model), model_colour(model), line=line))
    noons = range(12, table["hour"].max() + 1, 24)
    axes.set_xticks(noons, [lead_name(noon // 24) for noon in noons])
    axes.set_xticks(range(0, table["hour"].max() + 2, 24), minor=True)
    axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    axes.grid(axis="y")
    axes.grid(axis="x", which="minor")
    add_key(figure, symbols)
    return ChartExhibit(
        figure, {"protocol": PROTOCOL, "level": level}, "Lower is better. Upright lines are midnights.", table
    )
