"""What each of the LSTM's design choices is worth: PM2.5 RMSE on real data, under the forward protocol.

    python benchmarks/lstm_choices.py

Each row changes one thing from the defaults. Nothing here chooses a default, since these are the test days.
"""

import json
from dataclasses import replace
from typing import Any

from studies import study_network, study_settings

from hazecast.backtest.driver import backtest_model, make_features
from hazecast.backtest.workers import workers
from hazecast.data.network import Network
from hazecast.models.lstm.model import BaggedLstm
from hazecast.verification.daily import daily_table

CHOICES: dict[str, dict[str, Any]] = {
    "defaults": {},
    "tanh": {"training": {"activation": "tanh"}},
    "10 learners": {"learners": 10},
    "1 learner": {"learners": 1},
    "all-year": {"seasonal": False},
    "seasonal from 30 days": {"min_group_days": 30},
    "without CMAQ": {"leave_out": ["chemistry"]},
}
# On china_cmaq no group has enough days, so the defaults are all-year. Korea has no CMAQ, and every group enough.
NOT_APPLICABLE = {"china_cmaq": ["all-year"], "korea": ["seasonal from 30 days", "without CMAQ"]}


def rmse_by_lead(study: str, network: Network, lstm: dict[str, Any]) -> list[float]:
    settings = study_settings(study, protocols="forward", lstm=lstm)
    model = BaggedLstm(settings, settings.lstm)
    features = make_features(model, network, {"pm25": network.sites_measuring("pm25")})
    with workers(None, processes=True) as pool:
        forecasts = backtest_model(model, features, pool=pool)[0].forecasts
    daily = daily_table([forecasts], network, settings)
    return (((daily["forecast"] - daily["observed"]) ** 2).groupby(daily["lead_day"]).mean() ** 0.5).round(2).tolist()


def main() -> None:
    figures: dict[str, dict[str, list[float]]] = {}
    for study, skipped in NOT_APPLICABLE.items():
        network = study_network(study)
        if study == "korea":  # Only Seoul has the years that seasonal groups need.
            others = ~network.sites["predictor_only"] & (network.sites.index != "Seoul")
            kept = network.sites.index[~others].to_numpy()
            arrays = {name: getattr(network, name).sel(site=kept) for name in ("observations", "waits")}
            network = replace(network, sites=network.sites.loc[kept], **arrays)
        figures[study] = {name: rmse_by_lead(study, network, CHOICES[name]) for name in CHOICES if name not in skipped}
    for study, rows in figures.items():
        print(f"\n{study:22} {'Day 0':>7} {'Day+1':>7} {'Day+2':>7}")
        for name, values in rows.items():
            print(f"{name:22} " + " ".join(f"{value:7.2f}" for value in values))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
