"""What the models' forecasts rested on."""

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from hazecast.models.blend.reasons import REST, SHOWN, TYPICAL
from hazecast.reporting.colours import MUTED
from hazecast.reporting.figures import NARROW, SMALL_TEXT, WIDE
from hazecast.reporting.names import model_colour
from hazecast.reporting.report.data import ReportData, view_of
from hazecast.reporting.report.episodes import worst_days
from hazecast.reporting.report.exhibits import VIEW_COLUMNS, ChartExhibit, MissingData, TableExhibit
from hazecast.reporting.report.panels import add_colour_key
from hazecast.reporting.report.selection import KOREAN_PAPERS_MODEL
from hazecast.verification.comparison import Comparison

BLEND_NEEDED = "the blend's forecasts: run the blend pipeline"
LSTM_NEEDED = "the LSTM's forecasts: run the korea_lstm pipeline"
MOST_BARS = 12


def _reasons(data: ReportData, comparison: Comparison) -> pd.DataFrame:
    key, rows = comparison.key, data.table("blend_reasons", BLEND_NEEDED)
    rows = rows[(rows["level"] == key.level) & (rows["lead_day"] == key.lead_day) & (key.protocol == "forward")]
    return rows.astype({"date": "datetime64[s]"})


def blend_reasons(data: ReportData) -> ChartExhibit:
    if (rows := _reasons(data, data.main)).empty:
        raise MissingData("the blend's forecasts, which only the forward protocol has")
    moves, count = rows[~rows["reason"].isin([TYPICAL, REST])], int((rows["reason"] == TYPICAL).sum())
    sizes = moves["amount"].abs().groupby(moves["reason"]).sum().sort_values(ascending=False) / count
    shown = sizes[:MOST_BARS]
    figure = Figure((NARROW, 1.2 + 0.22 * len(shown)), layout="constrained")
    axes = figure.subplots()
    axes.barh(range(len(shown)), shown, 0.7, color=model_colour("blend"))
    axes.set_yticks(range(len(shown)), shown.index, fontsize=SMALL_TEXT)
    axes.set(xlabel=f"Mean move, {data.unit}", ylim=(len(shown) - 0.4, -0.6))
    axes.locator_params("x", nbins=4)
    axes.grid(axis="x")
    caption = (
        f"How far each reason moved a forecast, up or down, on average over {count:,} forecasts. A reason counts "
        f"only where it was among a forecast's {SHOWN} largest. reasons.csv has each."
    )
    table = sizes.reset_index(name="mean_move").assign(**data.main.key._asdict(), n=count)
    return ChartExhibit(figure, view_of(data.main), caption, table)


def episode_reasons(data: ReportData) -> TableExhibit:
    parts = []
    for first in data.one_lead_each():
        days = pd.DataFrame(worst_days(first), columns=["site", "date"]).astype({"date": "datetime64[s]"})
        names = days["site"].replace(data.site_names if first.key.level == "site" else {})
        days = days.assign(
            protocol=first.key.protocol, day=names.astype("str") + days["date"].dt.strftime(", %Y-%m-%d")
        )
        parts += [days.merge(_reasons(data, comparison)) for comparison in data.leads(first)]
    if not any(map(len, parts)):
        raise MissingData("a forecast of the blend for one of the worst days")
    table = pd.concat(parts, ignore_index=True)[[*VIEW_COLUMNS, "day", "reason", "amount", "detail"]]
    return TableExhibit(
        table.fillna({"detail": ""}), "The amounts add up to the blend's forecast.", {"day": table["day"][0]}
    )


def lstm_steps(data: ReportData) -> ChartExhibit:
    key, table = data.main.key, data.table("lstm_importance", LSTM_NEEDED)
    rows = table[(table["protocol"] == key.protocol) & (table["lead_day"] == key.lead_day) & (table["input"] == "all")]
    steps = rows[rows["step"] > 0]
    if steps.empty:
        raise MissingData("the LSTM's forecasts under this protocol and at this lead")
    wholes = rows[rows["step"] == 0].set_index("group")["rmse_increase"].sort_values(ascending=False)
    cells = steps.pivot(index="group", columns="step", values="rmse_increase").reindex(wholes.index)
    labels = steps.groupby("step")["step_label"].first()
    figure = Figure((0.7 * WIDE, 1.3 + 0.3 * max(len(cells), 4)), layout="constrained")
    bars, axes = figure.subplots(1, 2, sharey=True, width_ratios=[1, 1.4])
    bars.barh(range(len(wholes)), wholes, 0.7, color=model_colour(KOREAN_PAPERS_MODEL))
    bars.set_yticks(range(len(wholes)), wholes.index)
    bars.set(title="All steps", xlabel=f"Rise, {data.unit}")
    bars.locator_params("x", nbins=3)
    shades = Normalize(0, max(np.nanmax(cells), 0.01))
    image = axes.imshow(cells, "RdPu", shades, aspect="auto", interpolation="none")
    days = pd.Series(range(len(labels))).groupby(labels.str.rsplit(n=1).str[0].to_numpy(), sort=False)
    axes.set_xticks(days.mean(), days.mean().index, fontsize=SMALL_TEXT)
    axes.tick_params("x", length=0)
    for first_step in days.min().iloc[1:]:
        axes.axvline(first_step - 0.5, color=MUTED, linewidth=0.6)
    axes.set_title("One six-hour step")
    add_colour_key(figure, image, f"Rise in RMSE, {data.unit}")
    caption = (
        f"How much the RMSE of {rows['rmse'].iloc[0]:.1f} {data.unit} rises when a group of inputs is shuffled "
        "among the tested days. Inputs that repeat each other can each look unimportant."
    )
    return ChartExhibit(figure, view_of(data.main), caption, subject=f"n = {rows['n'].iloc[0]:,}")


def lstm_importance(data: ReportData) -> TableExhibit:
    table = data.table("lstm_importance", LSTM_NEEDED)
    rows = table[table["input"] != "all"].sort_values("rmse_increase", ascending=False, kind="stable")
    rows = rows.sort_values(["protocol", "lead_day"], kind="stable")
    return TableExhibit(
        rows[["protocol", "lead_day", "input", "group", "rmse_increase", "n"]], "Each input shuffled alone."
    )


def lstm_inputs(data: ReportData) -> TableExhibit:
    groups = data.table("lstm_inputs", LSTM_NEEDED).groupby(["protocol", "region", "group"], sort=False)["input"]
    rows = groups.agg(count="size", inputs=", ".join).reset_index()
    return TableExhibit(
        rows, "What the network had to offer, by the LSTM's own regions.", {"region": rows["region"][0]}
    )


def forest_predictors(data: ReportData) -> TableExhibit:
    table = data.table("forest_predictors", "the forests' forecasts: run the pnw_random_forest pipeline")
    rows = table.groupby(["protocol", "predictor"])[["ml1_importance", "ml2_importance", "ml1_selected"]].mean()
    rows = rows.assign(ml1_selected=100 * rows["ml1_selected"]).reset_index()
    rows.loc[rows["predictor"] == "category", ["ml1_importance", "ml2_importance"]] = np.nan  # No forest sees it.
    rows = rows.sort_values(["protocol", "ml2_importance"], ascending=[True, False])
    return TableExhibit(rows, "Means over sites and seasons. The lag is the model's own target, 24 hours earlier.")
