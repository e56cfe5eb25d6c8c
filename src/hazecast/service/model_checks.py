"""Whether new models may replace those in service. `docs/models.md` gives the reason for each check."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from hazecast.data.network import Network
from hazecast.service.model_forecasts import differences
from hazecast.service.model_set import Check, ModelSet, training_days
from hazecast.service.model_trial import days_before, errors, replayed, unseen_forecasts

PAPER_MODELS = {"forests": "ml_operational", "lstm": "sin_lstm"}
KEPT_SITES_SHARE = 0.5
LOST_SHARE = 0.1
CHANGED_SHARE, CHANGED_AMOUNT = 0.2, 1.0
"""A day's value has changed if it moved by more than this share of it, plus this much."""
UNSEEN_RATIO = 1.1
SEEN_RATIO = 1.4
"""Wider, because a model with fewer days to learn from fits each of them more closely."""
CHANCE = 0.05


def check_against(new: ModelSet, old: ModelSet, network: Network) -> list[Check]:
    if found := differences(old, network, new.about.settings):
        return [Check(name="same terms", passed=False, detail=f"those in service have {'; '.join(found)}")]
    if not (same := same_network(old, network)).passed:
        return [same]
    if new.trained_at < old.trained_at:
        return [Check(name="not older", passed=False, detail=f"those in service are of {old.trained_at:%Y-%m-%d}")]
    count = new.about.settings.check_days
    recent = days_before(new.trained_at, count)
    learned = days_before(old.trained_at - pd.Timedelta(days=len(old.about.settings.leads)), count)
    # The papers' models swing from refit to refit. Unless their settings changed, that is no cause to hold back a set.
    before, now = old.about.settings, new.about.settings
    judged = ["blend", *(model for key, model in PAPER_MODELS.items() if getattr(before, key) != getattr(now, key))]

    def scored(forecasts: pd.DataFrame) -> pd.DataFrame:
        return errors(forecasts[forecasts["model"].isin(judged)], new, network)

    unseen = [scored(unseen_forecasts(models, network, recent)) for models in (new, old)]
    seen = [scored(replayed(models, network, learned)) for models in (new, old)]
    return [
        same,
        *_record(new, old, network),
        *_guidance(new, old),
        _coverage(new, old, network),
        *compare_errors("unseen days", unseen[0], unseen[1], UNSEEN_RATIO),
        *compare_errors("days that both learned", seen[0], seen[1], SEEN_RATIO),
    ]


def same_network(old: ModelSet, network: Network) -> Check:
    """The other checks look only at the sites that both sets have, and so need most of them."""
    before = {site for sites in old.about.sites.values() for site in sites}
    kept = len(before & set(network.forecast_sites.index))
    detail = f"{kept:,} of the {len(before):,} sites that those in service forecast are in these inputs"
    return Check(name="same network", passed=kept >= KEPT_SITES_SHARE * len(before), detail=detail)


def _record(new: ModelSet, old: ModelSet, network: Network) -> Iterator[Check]:
    """No score can tell that the whole record is wrong, since the new models would fit it and the old would not."""
    now = training_days(new)
    for pollutant, before in training_days(old).items():
        before = before[before.columns.intersection(network.forecast_sites.index)]
        after = now.get(pollutant, pd.DataFrame()).reindex_like(before).astype(float)
        kept = ((after - before).abs() <= CHANGED_SHARE * before.abs() + CHANGED_AMOUNT).sum().sum()
        if not (total := before.count().sum()):
            continue
        detail = f"{total - kept:,} of the {total:,} days that those in service learned from are gone or changed"
        yield Check(name=f"{pollutant} record", passed=total - kept <= LOST_SHARE * total, detail=detail)


def _guidance(new: ModelSet, old: ModelSet) -> Iterator[Check]:
    before, now = old.about.guided_days, new.about.guided_days
    lost = [name for name, days in before.items() if now.get(name, 0) < (1 - LOST_SHARE) * days]
    if before:
        detail = "; ".join(f"{name} has {now.get(name, 0)} days and had {before[name]}" for name in lost)
        yield Check(name="guidance record", passed=not lost, detail=detail or "no variable has lost days")


def _coverage(new: ModelSet, old: ModelSet, network: Network) -> Check:
    """A place taken out of the sites, or a model out of `paper_models`, is meant to go."""
    places = {*network.forecast_sites.index, *network.forecast_sites["district"]}
    wanted = {"blend", *new.about.settings.paper_models}
    lost = sorted(
        f"{model} for {pollutant} at {place}"
        for model, pollutant, place in _served(old) - _served(new)
        if model in wanted and place in places
    )
    detail = f"{len(lost)} would be lost: {', '.join(lost[:5])}" if lost else "every place keeps its models"
    return Check(name="coverage", passed=not lost, detail=detail)


def _served(models: ModelSet) -> set[tuple[str, str, str]]:
    return {(piece.model, piece.pollutant, place) for piece in models.about.pieces for place in piece.places}


def compare_errors(name: str, new: pd.DataFrame, old: pd.DataFrame, allowed: float) -> Iterator[Check]:
    """A model fails if its RMSE is over `allowed` times the old one's, on more days than chance would give.

    Sites share their weather, so a day counts once.
    """
    squares = pd.concat(
        {side: (rows["forecast"] - rows["observed"]) ** 2 for side, rows in [("new", new), ("old", old)]},
        axis=1,
        join="inner",
    ).reset_index()
    for (pollutant, model), rows in squares.groupby(["pollutant", "model"]):
        rows = rows[rows["level"] == rows["level"].max()]  # Sites, where the model forecasts them.
        after, before = np.sqrt(rows[["new", "old"]].mean())
        days = rows.groupby("date")[["new", "old"]].mean()
        worse = after > allowed * before and wilcoxon(days["new"] - days["old"], alternative="greater").pvalue < CHANCE
        detail = f"RMSE {after:.2f} against {before:.2f} in service, n = {len(rows):,}"
        yield Check(
            name=f"{pollutant} {model}, {name}",
            passed=not worse,
            detail=detail,
            ratio=after / before if before else None,
        )
