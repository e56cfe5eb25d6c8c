"""The models that come with hazecast, in the order in which they run and are shown."""

import zlib
from collections.abc import Iterable
from typing import Any

from hazecast.models.baselines.model import Baselines
from hazecast.models.blend.adapter import BlendModel
from hazecast.models.forests.model import Forests
from hazecast.models.interface import Model, ModelInfo
from hazecast.models.lstm.model import BaggedLstm
from hazecast.models.papers import PaperModel
from hazecast.storage.hashing import fingerprint

MODELS: list[type[Model]] = [Baselines, Forests, BaggedLstm, BlendModel]
OFFICIAL = ModelInfo("official", "Official", "#000000", "What forecasters issued", "official")
KNOWN = {info.name: info for model in MODELS for info in model.outputs} | {OFFICIAL.name: OFFICIAL}
SPARE_COLOURS = ("#882255", "#44aa99", "#332288", "#999933", "#aa4499", "#117733")
"""From Paul Tol's muted scheme."""


def model_info(name: str) -> ModelInfo:
    """Any other name is that of a researcher's own model."""
    colour = SPARE_COLOURS[zlib.crc32(name.encode()) % len(SPARE_COLOURS)]
    return KNOWN.get(name) or ModelInfo(name, name, colour, "A model added to this study")


def models_for(settings: Any) -> list[Model]:
    """A model finds its own parameters under its name. A paper's runs if it is among the `paper_models`."""
    return [
        model(settings, getattr(settings, model.name, None))
        for model in MODELS
        if not issubclass(model, PaperModel) or model.name in settings.paper_models
    ]


def recipe_of(models: Iterable[Model]) -> str:
    """Saved forecasts are current only while this is the same."""
    return fingerprint([model.recipe() for model in models if model.enabled])


def load_libraries(compiler: bool) -> None:
    """For a worker that will train every model. This module has brought all libraries but the LSTM's."""
    from hazecast.models.lstm import kernels, training  # noqa: F401

    if compiler:
        kernels.compiled_kernels("cpu")
