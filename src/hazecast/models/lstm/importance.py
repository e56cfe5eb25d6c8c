"""What the LSTM relies on: how much worse its tested forecasts get when an input is taken from another day."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from hazecast.features.protocols import Backtest, Split
from hazecast.models.interface import Fit, Fitted
from hazecast.models.lstm.fitted import FittedBag
from hazecast.models.lstm.joining import month_shares
from hazecast.models.lstm.sequences import Sequences
from hazecast.models.lstm.steps import HOURS, STEP_HOURS, STEPS
from hazecast.models.papers import PAPER_LEADS

IMPORTANCE_COLUMNS = {
    "protocol": "str",
    "pollutant": "str",
    "lead_day": "int8",
    "group": "str",
    "input": "str",
    "step": "int8",
    "step_label": "str",
    "rmse": "float64",
    "rmse_increase": "float64",
    "n": "int64",
}
SAMPLES = 400
"""For each pollutant, shared among its bags. With `LEARNERS`, it bounds the cost whatever the network's size."""
LEARNERS = 3
WHOLE = "all"
MAP_GROUPS = ("upper air", "pattern", "trajectory")
STEP_LABELS = [WHOLE] + [
    f"Day{f'{hour // 24:+}' if hour // 24 else ' 0'} {hour % 24:02}-{hour % 24 + STEP_HOURS:02}"
    for hour in HOURS[::STEP_HOURS]
]

Shuffle = tuple[str, str, int]
"""A group, an input of it or `WHOLE`, and a step from 1 or 0 for all."""
Errors = tuple[np.ndarray, np.ndarray, dict[Shuffle, np.ndarray]]
"""By lead: the count of samples, the sum of their squared errors, and that sum after each shuffle."""


def importance_table(sequences: dict[str, Sequences], fits: list[Fit], backtest: Backtest) -> pd.DataFrame:
    """Under the forward protocol if it was run. A bag that lacks an input counts as one that it does not move."""
    protocol, rows = "forward" if "forward" in backtest.protocols else "paper", []
    for pollutant, samples in sequences.items():
        bags = [
            (fit.split, bag)
            for fit in fits
            if (fit.pollutant, fit.split.protocol) == (pollutant, protocol)
            for bag in fit.pieces
        ]
        counts, plain = np.zeros((2, len(PAPER_LEADS)))
        added: dict[Shuffle, np.ndarray] = defaultdict(lambda: np.zeros(len(PAPER_LEADS)))
        for bag_counts, bag_plain, shuffled in _errors_by_bag(samples, bags, backtest):
            counts, plain = counts + bag_counts, plain + bag_plain
            for shuffle, squares in shuffled.items():
                added[shuffle] += squares - bag_plain
        for (group, name, step), extra in added.items():
            for lead in np.flatnonzero(counts):
                before, after = np.sqrt(np.array([plain[lead], plain[lead] + extra[lead]]) / counts[lead])
                labels = protocol, pollutant, lead, group, name, step, STEP_LABELS[step]
                rows.append((*labels, before, after - before, counts[lead]))
    table = pd.DataFrame(rows, columns=list(IMPORTANCE_COLUMNS)).astype(IMPORTANCE_COLUMNS)
    return table.sort_values(list(IMPORTANCE_COLUMNS)[:6], ignore_index=True).round(4)


def _errors_by_bag(sequences: Sequences, bags: list[tuple[Split, Fitted]], backtest: Backtest) -> Iterator[Errors]:
    """On a random draw from the samples that each bag forecast."""
    shares = [month_shares(sequences, bag, np.asarray(split.issues)) for split, bag in bags]
    chance = SAMPLES / max(1, sum(map(np.sum, shares)))
    for (split, bag), share in zip(bags, shares, strict=True):
        seed = backtest.seed_for("importance", split.name, bag.details["region"], bag.details["group"])
        random, (places, positions) = np.random.default_rng(seed), np.nonzero(share)
        chosen = np.flatnonzero(random.random(len(places)) < chance * share[places, positions])
        if len(chosen):
            issues = np.asarray(split.issues)[positions]
            tested = bag.state.inputs.for_forecasts(sequences, (places, issues))
            donors = tested[random.integers(len(tested), size=len(chosen))]
            yield _shuffled_errors(bag.state, sequences, places[chosen], issues[chosen], tested[chosen], donors)


def _shuffled_errors(
    fitted: FittedBag,
    sequences: Sequences,
    places: np.ndarray,
    issues: np.ndarray,
    samples: np.ndarray,
    donors: np.ndarray,
) -> Errors:
    observed = np.stack([sequences.days.shift(-lead).to_numpy()[issues, places] for lead in PAPER_LEADS], -1)
    observed[~sequences.issued[places, issues]] = np.nan
    # A shuffle that changes nothing, such as of observations after the issue time, need not be run.
    differs, masks = (
        ~np.isclose(samples, donors, rtol=0, atol=0, equal_nan=True).all(axis=0),
        dict(_shuffles(fitted.inputs.names)),
    )
    run = [shuffle for shuffle, mask in masks.items() if (mask & differs).any()]
    batch = np.concatenate([samples, *(np.where(masks[shuffle], donors, samples) for shuffle in run)])
    steps = replace(fitted, bag=fitted.bag.first(LEARNERS)).steps(batch)
    daily = sequences.daily(steps.reshape(len(steps), -1, len(samples), STEPS), places, issues).mean(axis=0)
    plain, *shuffled = np.nansum((daily - observed) ** 2, axis=1)
    return (~np.isnan(observed)).sum(axis=0), plain, dict.fromkeys(masks, plain) | dict(zip(run, shuffled, strict=True))


def _shuffles(names: list[str]) -> Iterator[tuple[Shuffle, np.ndarray]]:
    """Each with its (step, input) mask."""
    groups, inputs = np.array([_group_and_input(name) for name in names]).T
    every_step = np.ones((STEPS, 1), bool)
    for group in dict.fromkeys(groups.tolist()):
        yield (group, WHOLE, 0), every_step & (groups == group)
        for step, only in enumerate(np.eye(STEPS, dtype=bool), 1):
            yield (group, WHOLE, step), only[:, None] & (groups == group)
        for name in dict.fromkeys(inputs[groups == group].tolist()):
            yield (group, name, 0), every_step & (groups == group) & (inputs == name)


def _group_and_input(name: str) -> tuple[str, str]:
    """A field's levels go together, as do the clusters: one alone is made up for by the rest."""
    group, variable = name.split("/", 1)
    return group, variable.split()[0] if group in MAP_GROUPS else variable
