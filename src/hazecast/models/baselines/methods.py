"""The baselines' arithmetic. Daily values are (..., issue, lead), NaN where there is none."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from hazecast.features.view import RECENT_DAYS, AsOfView
from hazecast.standards.daily import COMPLETE_SHARE, mean_of_present

HELD_HOURS = 3
DAYTIME = range(8, 18)
CLIMATE_WIDTH_DAYS = 15
KALMAN_ERROR_RATIO = 0.06
"""How fast the bias drifts, as a share of the variance of a day's random error."""


def last_complete_day(view: AsOfView, pollutant: str) -> np.ndarray:
    """(..., issue, 2): the latest daily value known at each issue, within a week, and how many days old it is."""
    daily = view.timing.daily(pollutant)
    week = view.observed(pollutant, range(daily.hours(-RECENT_DAYS).start, daily.hours().start))
    newest_first = daily.observed(week.reshape(*view.shape, RECENT_DAYS, 24))[..., ::-1]
    latest = (~np.isnan(newest_first)).argmax(axis=-1, keepdims=True)
    return np.concatenate([np.take_along_axis(newest_first, latest, -1), latest + 1], -1)


def latest_hours(view: AsOfView, pollutant: str) -> np.ndarray:
    """The naive forecast that, like the models, knows this morning's hours.

    Day 0 keeps its observed hours. For the rest, a daily mean holds the last three hours' level, and a daily peak
    repeats the latest hours of the same time of day. Later days take the daily value of the last 24 hours.
    """
    today, last_day = view.timing.daily(pollutant).hours(), view.last_observed(pollutant, 24)
    later = view.timing.daily(pollutant).forecast(last_day)
    if view.timing.daily(pollutant).is_mean:
        held = mean_of_present(last_day[..., -HELD_HOURS:])
        rest = np.where(np.isnan(held), later, held)[..., None]
    else:
        rest = repeated_hours(view, pollutant, today)
    observed = view.observed(pollutant, today)
    day_0 = view.timing.daily(pollutant).forecast(np.where(np.isnan(observed), rest, observed))
    return np.stack([day_0 if lead == 0 else later for lead in view.timing.leads], -1)


def repeated_hours(view: AsOfView, pollutant: str, hours: range) -> np.ndarray:
    """(issue, hour): the last 24 hours that were known, each at its time of day."""
    return view.last_observed(pollutant, 24)[..., (np.array(hours) - view.timing.wall) % 24]


def climatology(training: pd.Series, dates: pd.DatetimeIndex, leads: tuple[int, ...]) -> np.ndarray:
    """The mean of the training days, weighted towards the same time of year."""
    training = training.dropna()
    days_of_year = pd.DatetimeIndex(training.index).day_of_year
    sums, counts = (np.bincount(days_of_year, weights, 367) for weights in (training.to_numpy(), None))
    apart = np.abs((dates.day_of_year.to_numpy()[:, None] + leads)[..., None] - np.arange(367)) % 366
    # The floor makes a season that training never saw the mean of all days.
    weights = np.exp(-0.5 * (np.minimum(apart, 366 - apart) / CLIMATE_WIDTH_DAYS) ** 2) + 1e-4
    return weights @ sums / (weights @ counts)


def ctm(view: AsOfView, pollutant: str, variable: str) -> np.ndarray:
    """(..., issue, lead, 2): the raw model's daily value, if it covers the daytime, and whether it lacks hours."""
    daily, leads = view.timing.daily(pollutant), view.timing.leads
    hours = np.array(daily.hours())
    values = view.guidance(variable, range(hours[0], daily.hours(leads[-1]).stop)).reshape(*view.shape, len(leads), 24)
    covered = ~np.isnan(values)
    daytime = covered[..., np.isin(hours, DAYTIME)].mean(axis=-1) >= COMPLETE_SHARE
    return np.stack([np.where(daytime, daily.forecast(values), np.nan), ~covered[..., hours < 24].all(axis=-1)], -1)


class KnownErrors(NamedTuple):
    """(issue, lead): the latest error known at each lead, and the day number of the issue that made it."""

    days: np.ndarray
    errors: np.ndarray


def known_errors(dates: pd.DatetimeIndex, raw: np.ndarray, last_day: np.ndarray, ages: np.ndarray) -> KnownErrors:
    """Of one site's `raw` forecasts of consecutive dates. The last two arguments come from `last_complete_day`."""
    made = (np.arange(len(dates)) - ages)[:, None] - np.arange(raw.shape[1])
    errors = np.where(made >= 0, np.take_along_axis(raw, made.clip(0), 0) - last_day[:, None], np.nan)
    return KnownErrors(dates.to_numpy().astype("datetime64[D]").astype(int)[0] + made, errors)


def kalman_states(known: KnownErrors, state: np.ndarray | None = None) -> np.ndarray:
    """(issue, lead, 3): the bias, its variance, and the day number of the last issue whose error went into it.

    The filter goes on from `state`, which is any earlier issue's, or else starts from no bias.
    """
    states = []
    for lead, (days, errors) in enumerate(zip(known.days.T.tolist(), known.errors.T.tolist(), strict=True)):
        bias, variance, last_used = (0.0, 1.0, -math.inf) if state is None else state[lead].tolist()
        for day, error in zip(days, errors, strict=True):
            if day > last_used and not math.isnan(error):
                gain = (variance + KALMAN_ERROR_RATIO) / (variance + KALMAN_ERROR_RATIO + 1)
                bias, variance, last_used = bias + gain * (error - bias), gain, day
            states.append((bias, variance, last_used))
    return np.reshape(states, (*known.days.T.shape, 3)).swapaxes(0, 1)
