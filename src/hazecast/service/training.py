"""Fits a set of models, each as the backtest would at a refit."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from hazecast.backtest.caveats import scores_caveat
from hazecast.backtest.checkpoints import Checkpoints
from hazecast.backtest.driver import fit_splits, make_features
from hazecast.backtest.workers import Workers, workers
from hazecast.data.forecasts import forecast_table
from hazecast.data.network import HOUR, Network
from hazecast.features.places import observed_days
from hazecast.features.protocols import EVERY_MONTH, FEWEST_COMPLETE_DAYS, Refit, forward_refits, refit_on
from hazecast.features.stitched import days_with
from hazecast.messages.errors import InputError
from hazecast.models.interface import Features, Model
from hazecast.models.registry import models_for
from hazecast.service.basis import issued_on
from hazecast.service.model_set import Description, ModelSet, NewFiles, StoredPiece, map_grid, stored_pieces
from hazecast.service.model_settings import ModelSettings

logger = logging.getLogger(__name__)


class TooLittleHistory(InputError):
    """No site could be trained."""


def reaching(network: Network, date: pd.Timestamp) -> Network:
    """The network with blank hours, if its readings stop before this local date has begun everywhere."""
    last = date - network.offsets.min() * HOUR
    times = network.observations.indexes["time"]
    if times[-1] >= last:
        return network
    hours = pd.date_range(times[0], last, freq="h", unit="s")
    waits = network.waits.reindex(time=hours, fill_value=0) if network.waits else network.waits
    return replace(network, observations=network.observations.reindex(time=hours), waits=waits)


def fit_models(
    network: Network,
    settings: ModelSettings,
    date: pd.Timestamp,
    *,
    history: pd.DataFrame | None = None,
    earlier: ModelSet | None = None,
    months: Collection[int] = EVERY_MONTH,
    checkpoints: Path | None = None,
    processes: bool = False,
) -> ModelSet:
    """Models for issues in `months`, from what was complete at the issue time of `date`.

    `history` holds earlier forward forecasts, for the blend. The LSTM of `earlier` is kept until a refit is due.
    """
    network = reaching(network, date)
    for pollutant, sites in waiting_sites(network, settings, date).items():
        logger.warning(
            "Too little %s history by %s for models of their own: %s", pollutant, date.date(), ", ".join(sites)
        )
    refit = refit_on(date, network.dates, settings, months)
    history = forecast_table([]) if history is None else history[issued_on(history) < date]
    pieces: list[StoredPiece] = []
    files = NewFiles()
    with TemporaryDirectory() as scratch, workers(settings.dask_scheduler, processes) as pool:
        finished = Checkpoints(checkpoints or Path(scratch))
        for model in models_for(settings):
            for piece, its_files in _fit(model, network, settings, refit, history, earlier, pool, finished):
                pieces.append(piece)
                files.add(its_files)
    about = Description(
        trained_at=date.date(),
        data_hash=network.fingerprint,
        simulated=network.simulated,
        note=scores_caveat(network, settings, pd.date_range(end=date, periods=settings.check_days)),
        settings=ModelSettings(**settings.model_dump(include=set(ModelSettings.model_fields))),
        guidance=[source.name for source in (*network.guidance, *filter(None, [network.fields]))],
        guided_days=_guided_days(network, date),
        daily_statistics=settings.daily_statistics(),
        map_grid=map_grid(network),
        pieces=pieces,
    )
    return ModelSet(about, files)


def waiting_sites(network: Network, settings: ModelSettings, date: pd.Timestamp) -> dict[str, list[str]]:
    """By pollutant: those with too little history on `date` for models of their own. Some site must have a little."""
    network, counts = reaching(network, date), {}
    for pollutant in network.pollutants if date >= network.dates[0] else []:
        days = observed_days(network, pollutant, settings, settings.exclude_dates)
        end_hour = settings.daily(pollutant).hours().stop
        counts[pollutant] = days[refit_on(date, network.dates, settings).complete(len(days), end_hour)].count()
    if not any(by_site.max() >= FEWEST_COMPLETE_DAYS for by_site in counts.values()):
        raise TooLittleHistory(
            f"{network.origin}: too little history. No site has {FEWEST_COMPLETE_DAYS} complete days before "
            f"{date:%Y-%m-%d}; the record starts on {network.dates[0]:%Y-%m-%d}"
        )
    short = {name: list(by_site.index[by_site < settings.min_history_days]) for name, by_site in counts.items()}
    return {name: sites for name, sites in short.items() if sites}


def _fit(
    model: Model,
    network: Network,
    settings: ModelSettings,
    refit: Refit,
    history: pd.DataFrame,
    earlier: ModelSet | None,
    pool: Workers,
    checkpoints: Checkpoints,
) -> Iterator[tuple[StoredPiece, dict[str, bytes]]]:
    """One model's pieces with their files: new ones, and those of `earlier` that the model keeps."""
    served = earlier.about.pieces_of(model.name) if earlier and not settings.refit_lstm else []
    replayed = [past for past in forward_refits(network.dates, settings) if past.date <= refit.date]
    if not (settings.issue_time and replayed and replayed[-1].date == refit.date) or settings.refit_lstm:
        replayed = []
    kept: list[StoredPiece] = []

    def splits_of(features: Features) -> list[Refit]:
        in_service = [piece for piece in served if piece.pollutant == features.pollutant]
        if renewal := model.renewal(features, refit, replayed, [piece.details for piece in in_service]):
            return [renewal]
        kept.extend(in_service)
        return []

    fits = fit_splits(model, make_features(model, network), splits_of, lambda _: history, pool, checkpoints)
    yield from stored_pieces(model, ((features.pollutant, piece) for features, _, pieces in fits for piece in pieces))
    for piece in kept:
        assert earlier is not None
        yield piece, {path: earlier.files[path] for path in piece.files.values()}


def _guided_days(network: Network, date: pd.Timestamp) -> dict[str, int]:
    days: dict[str, set] = defaultdict(set)
    for source in network.guidance:
        for name in map(str, source.values):
            days[name] |= {day for day in days_with(source, name) if day < date}
    return {name: len(dates) for name, dates in days.items()}
