"""Rebuilds the blend's pretrained models from pinned public files, in about two minutes on one core.

python benchmarks/pretrain.py [--output src/hazecast/models/blend/pretrained.safetensors]

Without `--output` it only compares the result with the weights that ship.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from open_networks import CREDITS, open_network
from safetensors.numpy import save
from threadpoolctl import threadpool_limits

from hazecast.data.network import Network
from hazecast.features.daily.columns import last_hours, last_issues
from hazecast.features.daily.neighbours import Neighbours
from hazecast.features.daily.situation import Situations
from hazecast.features.view import RECENT_DAYS, AsOfView, Timing
from hazecast.models.blend.pretrained import WEIGHTS_FILE, Teacher
from hazecast.models.blend.quantile_model import LEARNERS, Optimiser, QuantileModel
from hazecast.models.blend.refinement import noise_by_input, scaled_change
from hazecast.models.states import as_arrays
from hazecast.standards.daily import mean_of_present

SHARES = {
    "pm25": {"california": 1, "british_columbia": 1, "beijing": 0.5, "northwest_2015": 0.3},
    "o3": {"british_columbia": 1, "beijing": 1, "denver": 1},
}
"""Of the rows drawn. Kinds of air count for more than rows do, so only networks of few sites or days have less."""
REGIONS = {"british_columbia": ([48.3, 60.0], [-139.1, -114.0])}
"""For a network whose sites have no coordinates."""
WALLS = [7, 6, 9, 5, 8, 12, 15, 18, 21, 2, 7, 10]
"""The hour of the latest reading in each pass over a network: round the clock, and most often in the morning."""
LEAD_SHARES = np.array([3, 4, 2, 0.7, 0.5, 0.5])
ROWS_A_PASS = 15_000
MOST_SITES = 45
# Chosen by leaving networks out. Twice the steps or the hidden units did no better on the network left out.
STEPS, BATCH_ROWS, LEARNING_RATE, WEIGHT_DECAY, INPUT_NOISE = 1500, 256, 5e-3, 0.5, 0.05
LEVEL_NOISE = 1.0
"""A level that means passing smoke on one network is a usual day on another, so the model sees it only roughly."""

Rows = tuple[pd.DataFrame, np.ndarray]


def one_pass(network: Network, pollutant: str, number: int, random: np.random.Generator) -> Rows:
    """Passes differ in their hour, their sites, and what is taken away: recent history, coordinates or neighbours."""
    wall, sites = WALLS[number], network.sites_measuring(pollutant)
    count = len(sites) if number % 3 == 0 else max(1, int(len(sites) * random.uniform(0.2, 0.8)))
    table = network.sites.loc[random.choice(sites, min(count, MOST_SITES), replace=False)]
    timing = Timing(issue_hour=wall, observation_delay_hours=0, guidance_delay_hours=0, assume_perfect_weather=False)
    daily = timing.daily(pollutant)
    seen = _with_outages(network, pollutant, random) if number % 4 == 1 else network

    def hours(source: Network, wanted: range) -> np.ndarray:
        return np.stack(
            [AsOfView(source, site, timing, network.dates).outcome(pollutant, wanted) for site in table.index]
        )

    if number % 6 == 2:
        table = table.assign(latitude=np.nan, longitude=np.nan)
    if number % 6 == 4:
        table = table.assign(
            latitude=np.linspace(-80, 80, len(table)), longitude=np.arange(len(table)) * 97.0 % 360 - 180
        )
    recent = hours(seen, range(wall - 48, wall))
    situations = Situations.from_hours(pollutant, timing, network.dates, recent, Neighbours(table))
    days = pd.DataFrame(daily.observed(hours(network, daily.hours()).astype(float)).T)
    targets = np.stack([days.shift(-lead).to_numpy().T for lead in range(len(LEAD_SHARES))], -1)
    if daily.is_mean:
        today = recent[..., -wall:]
        known = np.isfinite(today).sum(axis=-1) / 24
        targets[..., 0] = (targets[..., 0] - known * np.nan_to_num(mean_of_present(today))) / (1 - known)

    reporting = np.isfinite(last_issues(last_hours(recent, 24), RECENT_DAYS)).any(axis=-1)
    cells = np.nonzero(np.isfinite(targets) & (reporting & np.isfinite(situations.level))[..., None])
    chances = np.exp(situations.level[cells[:2]].astype(float)) * LEAD_SHARES[cells[2]]
    drawn = random.choice(len(chances), ROWS_A_PASS, p=chances / chances.sum())
    cells = tuple(axis[drawn] for axis in cells)
    return pd.DataFrame(situations.inputs(cells), dtype="f2"), scaled_change(situations, cells, targets[cells])


def _with_outages(network: Network, pollutant: str, random: np.random.Generator) -> Network:
    """The whole network is silent for 32 days in every 48, so that it keeps starting anew."""
    readings = network.observations[[pollutant]]
    day = np.arange(readings.sizes["time"]) / 24 + random.uniform(0, 48)
    return replace(network, observations=readings.where(readings["time"].copy(data=day % 48 >= 32)))


def training_rows(network: Network, pollutant: str) -> Rows:
    random = np.random.default_rng(0)
    inputs, targets = zip(*(one_pass(network, pollutant, number, random) for number in range(len(WALLS))), strict=True)
    return pd.concat(inputs, ignore_index=True), np.concatenate(targets)


def pretrain(rows: dict[str, Rows], shares: dict[str, float]) -> QuantileModel:
    """Seasons differ from place to place, so their weights stay at zero until local history sets them."""
    random, x = np.random.default_rng(0), pd.concat([rows[name][0] for name in shares], ignore_index=True)
    y = np.concatenate([rows[name][1] for name in shares]).astype("f4")
    chances = np.repeat(list(shares.values()), len(y) // len(shares)).astype(float)
    batches = random.choice(len(y), (STEPS, LEARNERS, BATCH_ROWS), p=chances / chances.sum())
    names, seasonal = list(x), x.columns.str.startswith("season")
    noise = np.where(x.columns == "level", LEVEL_NOISE, noise_by_input(names, INPUT_NOISE)) * ~seasonal
    model = QuantileModel.untrained(names, random)
    model.parameters[0][:, seasonal] = 0
    return model.trained(
        np.ascontiguousarray(x.to_numpy() * ~seasonal),
        y,
        batches,
        Optimiser(LEARNING_RATE, WEIGHT_DECAY, noise),
        seed=0,
    )


def teacher(name: str, network: Network) -> Teacher:
    """Its region reaches a degree beyond its sites, since air that near is much the same air."""
    sites = network.forecast_sites
    edges = [[round(sites[axis].min() - 1, 1), round(sites[axis].max() + 1, 1)] for axis in ("latitude", "longitude")]
    days = (f"{day:%Y-%m-%d}" for day in network.dates[[0, -1]])
    return Teacher(name, CREDITS[name], *days, *REGIONS.get(name, edges), sorted(set(network.offsets)))


def weights_file(networks: dict[str, Network]) -> bytes:
    shipped = {}
    for pollutant, shares in SHARES.items():
        rows = {name: training_rows(networks[name], pollutant) for name in shares}
        models = {
            left_out: pretrain(rows, {name: share for name, share in shares.items() if name != left_out})
            for left_out in ["", *shares]
        }
        shipped[pollutant] = {
            "inputs": models[""].inputs,
            "teachers": [teacher(name, networks[name]) for name in shares],
            "without": {name: [values.astype("f2") for values in model.parameters] for name, model in models.items()},
        }
    return save(as_arrays(shipped))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path)
    output, networks = parser.parse_args().output, {name: open_network(name) for name in CREDITS}
    with threadpool_limits(1):
        content = weights_file(networks)
    same = WEIGHTS_FILE.exists() and content == WEIGHTS_FILE.read_bytes()
    if output:
        output.write_bytes(content)
    table = pd.DataFrame(teacher(name, network) for name, network in networks.items())
    print(table[["name", "first_day", "last_day", "credit"]].to_string(index=False))
    print(json.dumps({"bytes": len(content), "same_as_shipped": same}))


if __name__ == "__main__":
    main()
