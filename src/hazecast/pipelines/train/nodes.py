import pandas as pd

from hazecast.data.network import Network
from hazecast.features.protocols import Backtest
from hazecast.service.archive import BulletinArchive
from hazecast.service.errors import HeldBack
from hazecast.service.model_set import ModelSet
from hazecast.service.model_store import ModelStore
from hazecast.service.record import comparable_forecasts
from hazecast.service.retraining import blend_history, checked_models
from hazecast.service.settings import Retraining
from hazecast.sources.conventions import Conventions
from hazecast.sources.history import History
from hazecast.sources.inputs import Inputs


def read_ahead(history: History, inputs: Inputs, network: Network, conventions: Conventions) -> History:
    """So that the first morning, like every other, parses only what is new. It waits for `network` to be saved."""
    history.recent(inputs, conventions)
    return history


def gather_history(
    archive: BulletinArchive,
    blend: pd.DataFrame,
    lstm: pd.DataFrame,
    forests: pd.DataFrame,
    network: Network,
    backtest: Backtest,
) -> pd.DataFrame:
    return blend_history(comparable_forecasts(archive, network, backtest), blend, [lstm, forests], network, backtest)


def train_models(store: ModelStore, network: Network, history: pd.DataFrame, settings: Retraining) -> ModelSet:
    for doubt in network.doubts:
        print(doubt)
    return checked_models(store, network, settings, history, processes=True)


def register(store: ModelStore, hours: list[int]) -> tuple[tuple[ModelStore, list[int]], ModelSet]:
    return (store, hours), store.load(store.versions[-1])


def announce(models: ModelSet) -> None:
    """After the models are registered, so that a refused set is on record too."""
    print(*models.about.checks, sep="\n")
    if failed := ". ".join(map(str, models.failed_checks)):
        raise HeldBack(
            f"The new models, version {models.version}, stay out of service. {failed}. "
            f"To serve them all the same, run the pipeline rollback with --params model_version={models.version}"
        )
    print(f"In service: {models}")
