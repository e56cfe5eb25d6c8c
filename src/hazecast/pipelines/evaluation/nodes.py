from pathlib import Path
from typing import Any

import pandas as pd
import rich

from hazecast.backtest.caveats import scores_caveat
from hazecast.backtest.driver import backtest_model, make_features
from hazecast.backtest.workers import ready_workers, workers
from hazecast.data.network import Network
from hazecast.features.protocols import Backtest, check_history
from hazecast.models.baselines.model import Baselines
from hazecast.models.forests.sweep import sweep_table
from hazecast.reporting.report.build import build_report
from hazecast.reporting.report.drawing import load_fonts
from hazecast.reporting.settings import ReportOptions
from hazecast.reporting.summary import headline_metrics, score_tables
from hazecast.service.archive import BulletinArchive
from hazecast.service.record import issued_daily, published_daily
from hazecast.verification.comparison import Comparison, Key, compare
from hazecast.verification.daily import caveat, daily_table
from hazecast.verification.hourly import hourly_scores
from hazecast.verification.scoreboard import scores_of


def forecast_baselines(network: Network, backtest: Backtest) -> tuple[pd.DataFrame, pd.DataFrame]:
    check_history(network, backtest)
    model = Baselines(backtest)
    made, _ = backtest_model(model, make_features(model, network))
    return made.forecasts, made.hourly


def pair_with_observations(
    observed: pd.DataFrame, archive: BulletinArchive, network: Network, backtest: Backtest, **forecasts: pd.DataFrame
) -> pd.DataFrame:
    ready_workers(load_fonts)
    tested = daily_table(list(forecasts.values()), network, backtest, observed, scores_caveat(network, backtest))
    in_service = [rows(archive, network, backtest) for rows in (issued_daily, published_daily)]
    return pd.concat([tested, *filter(len, in_service)], ignore_index=True)


def score_days(daily: pd.DataFrame, network: Network, backtest: Backtest) -> tuple[pd.DataFrame, dict[Key, Comparison]]:
    comparisons = compare(daily, network, backtest)
    scores = scores_of(comparisons, scores_caveat(network, backtest))
    scores.loc[~scores["protocol"].isin(backtest.protocols), "note"] = caveat(network, backtest)
    return scores, comparisons


def score_hours(network: Network, backtest: Backtest, **curves: pd.DataFrame) -> pd.DataFrame:
    scores = hourly_scores(list(curves.values()), network, backtest, backtest.exclude_dates)
    return scores.assign(note=scores_caveat(network, backtest))


def sweep_switch(daily: pd.DataFrame, network: Network, backtest: Backtest) -> pd.DataFrame:
    return sweep_table(daily).assign(note=scores_caveat(network, backtest))


def write_report(
    comparisons: dict[Key, Comparison], network: Network, report_options: ReportOptions, **tables: pd.DataFrame
) -> tuple[Any, ...]:
    with workers(None, processes=True) as pool:
        report = build_report(comparisons, network, report_options, tables, pool)
    return report.page, report.figures, report.tables, *report.previews.values()


def summarise(scores: pd.DataFrame, report: str, options: ReportOptions) -> dict[str, float]:
    """This takes the report only so as to come after it."""
    folder = Path(options.output_dir) / "08_reporting" / options.hour_folder
    rich.print(*score_tables(scores))
    print(f"Forecasts (daily.csv) and scores (scores.csv) are in {folder}")
    print(f"The report: {folder / 'report.html'}")
    print("To compare runs: make mlflow")
    return headline_metrics(scores)
