"""A retraining: fit, try and check."""

import logging
from collections.abc import Callable
from typing import Any

import pandas as pd

from hazecast.data.forecasts import forecast_table
from hazecast.data.network import Network
from hazecast.features.protocols import Backtest
from hazecast.messages.errors import InputError
from hazecast.service.issue_dates import issue_date
from hazecast.service.late_inputs import MAPS, guidance_between
from hazecast.service.model_checks import check_against, same_network
from hazecast.service.model_set import ModelSet
from hazecast.service.model_store import ModelStore
from hazecast.service.model_trial import days_before, errors, trial_scores, unseen_forecasts, with_trial
from hazecast.service.settings import Retraining
from hazecast.service.training import fit_models, waiting_sites
from hazecast.storage.sealed import DamagedError
from hazecast.verification.daily import KEYS

DROPPED_AFTER = pd.Timedelta(days=7)
"""Guidance that had stopped this long before a training is not missed on the mornings after it."""

logger = logging.getLogger(__name__)


def checked_models(
    store: ModelStore,
    network: Network,
    settings: Retraining,
    history: pd.DataFrame | None = None,
    processes: bool = False,
) -> ModelSet:
    """A new set, with its scores and its checks against the set in service, ready for `ModelStore.put`."""
    store = store.at(settings.issue_hour)
    with store.locked():
        old = _in_service(store)
        # After a feed stops, the data allow an earlier date than they did while it seemed only late.
        date = issue_date(network, settings, old.trained_at if old else pd.Timestamp.min)
        fitting: dict[str, Any] = {"history": history, "checkpoints": store.checkpoints, "processes": processes}
        new = fit_models(network, settings, date, earlier=old, **fitting)
        logger.info("Fitting once more without the last %d days, to try the models on them", settings.check_days)
        new = with_trial(new, network, **fitting)
        tried = unseen_forecasts(new, network, days_before(date, settings.check_days))
        learned_from = {*new.about.guided_days, *([MAPS] if new.about.map_grid else [])}
        results = {
            "scores": trial_scores(errors(tried, new, network)),
            "checks": check_against(new, old, network) if old else [],
            "dropped_guidance": sorted(learned_from - guidance_between(network, date - DROPPED_AFTER, date)),
        }
        return ModelSet(new.about.model_copy(update=results), new.files)


def check_replacement(network: Network, saved: Callable[[], Network], store: ModelStore, settings: Retraining) -> None:
    """Stop a training that would be refused, while the `saved` network is still there."""
    old = _in_service(store.at(settings.issue_hour))
    if old and not (check := same_network(old, network)).passed and saved().fingerprint != network.fingerprint:
        raise InputError(
            f"{network.origin}: this is another network, so nothing was changed. Only {check.detail}. Give each "
            "network an output_dir of its own, or replace this one by running the pipeline data_engineering first"
        )
    waiting_sites(network, settings, issue_date(network, settings, old.trained_at if old else pd.Timestamp.min))


def _in_service(store: ModelStore) -> ModelSet | None:
    try:
        return store.in_service() if store.served else None
    except DamagedError as error:
        logger.warning("The new models cannot be checked against those in service, and will replace them. %s", error)
        return None


def blend_history(
    issued: pd.DataFrame, blend: pd.DataFrame, members: list[pd.DataFrame], network: Network, backtest: Backtest
) -> pd.DataFrame:
    """Earlier forward forecasts: those issued, and for other days the saved backtest's, if made on the same terms."""
    comparable = {backtest.fingerprint(network)}
    if blend.attrs.get("terms") == backtest.terms():
        comparable.add(blend.attrs["fingerprint"])
    saved = [table for table in [blend, *members] if table.attrs.get("fingerprint") in comparable]
    tables = [issued.assign(protocol="forward"), *(table[table["protocol"] == "forward"] for table in saved)]
    return forecast_table(tables, "").drop_duplicates(KEYS, ignore_index=True)
