"""Stored models in MLflow's registry. The store says what is in service, and the registry's alias follows it."""

import io
import os
import shutil
from contextlib import redirect_stderr
from functools import partial
from importlib.metadata import version as installed_version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import mlflow
from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion
from mlflow.models import ModelSignature
from mlflow.models.model import ModelInfo
from mlflow.types import ColSpec, Schema

from hazecast.datasets import pyfunc
from hazecast.datasets.tracking import MlflowDataset
from hazecast.project.configuration import dotted
from hazecast.project.folders import project_folder
from hazecast.service.model_store import MANIFEST, ModelStore
from hazecast.storage.hashing import file_hash, fingerprint

ALIAS = "in_service"
OWNER_TAG = "output_dir"


class RegistryDataset(MlflowDataset[tuple[ModelStore, list[int]]]):
    """Takes the store and the issue hours. Each hour has an alias, and the first has the plain one too.

    It registers the sets in service and the newest, so that it catches up after a run that MLflow missed.
    """

    def _log(self, data: tuple[ModelStore, list[int]], run: Run) -> None:
        (store, hours), client = data, mlflow.MlflowClient()
        name = _registered_name(client, store)
        aliases = {ALIAS: hours[0]} | {f"{ALIAS}_{hour:02}": hour for hour in hours}
        served = {alias: versions[-1] for alias, hour in aliases.items() if (versions := store.at(hour).served)}
        registered = {
            version: _found(client, name, store, version) or _register(client, name, store, version)
            for version in sorted({*served.values(), *store.versions[-1:]})
        }
        for alias, version in served.items():
            client.set_registered_model_alias(name, alias, registered[version].version)
        client.set_registered_model_tag(name, OWNER_TAG, _owner(store))
        mlflow.set_tag("registered_model", name)


def _output_folder(store: ModelStore) -> Path:
    return store.folder.resolve().parents[1]


def _owner(store: ModelStore) -> str:
    """The output folder, from the project if it lies within, so that the project can be moved."""
    folder, project = _output_folder(store), project_folder().resolve()
    return (folder.relative_to(project) if folder.is_relative_to(project) else folder).as_posix()


def _registered_name(client: mlflow.MlflowClient, store: ModelStore) -> str:
    """`hazecast-out` for the folder `north/out`, or `hazecast-north-out` if another folder has that name."""
    registered = client.search_registered_models("name like 'hazecast-%'", max_results=1000)
    owners, parts = {model.name: model.tags.get(OWNER_TAG) for model in registered}, _output_folder(store).parts
    if claimed := [name for name, owner in owners.items() if owner == _owner(store)]:
        return claimed[0]
    for depth in range(1, len(parts)):
        name = "-".join(["hazecast", *parts[-depth:]]).replace(":", "-")
        # A model that has no owner yet belongs to the folder whose sets it holds.
        if name not in owners or (not owners[name] and any(_found(client, name, store, n) for n in store.versions)):
            return name
    return f"hazecast-{fingerprint(_owner(store))[:12]}"


def _found(client: mlflow.MlflowClient, name: str, store: ModelStore, version: int) -> ModelVersion | None:
    matches = client.search_model_versions(f"tags.manifest_sha256 = '{file_hash(store.path_of(version) / MANIFEST)}'")
    return next((match for match in matches if match.name == name), None)


def _register(client: mlflow.MlflowClient, name: str, store: ModelStore, version: int) -> ModelVersion:
    folder, models = store.path_of(version), store.load(version)
    about = models.about
    tags = {
        "manifest_sha256": file_hash(folder / MANIFEST),
        "stored_version": str(version),
        "issue_hour": str(about.settings.issue_hour),
        "trained_at": str(about.trained_at),
        "data_hash": about.data_hash,
        "models": ", ".join(models.names),
        "checks": "failed" if models.failed_checks else "passed" if about.checks else "none in service to compare",
        "note": about.note,
    }
    settings = {key: str(value) for key, value in dotted(about.settings.model_dump(mode="json"))}
    logged = _log_model(folder, params=settings | {"data_hash": about.data_hash}, tags=tags)
    mlflow.log_metrics(about.scores, model_id=logged.model_id)
    with redirect_stderr(io.StringIO()):  # MLflow prints that it has done so.
        registered = mlflow.register_model(logged.model_uri, name, tags=tags)
    if about.checks:
        client.update_model_version(name, registered.version, "\n\n".join(map(str, about.checks)))
    return registered


def _log_model(folder: Path, **about: Any) -> ModelInfo:
    """A set's files never change, so artifacts on this machine are hard links to them. A server gets a copy."""
    log = partial(
        mlflow.pyfunc.log_model,
        name="models",
        loader_module=pyfunc.__name__,
        signature=ModelSignature(Schema([ColSpec("string", column) for column in pyfunc.COLUMNS])),
        pip_requirements=[f"hazecast=={installed_version('hazecast')}"],
        **about,
    )
    if urlparse(mlflow.get_artifact_uri()).scheme not in ("", "file"):
        return log(data_path=str(folder))
    with TemporaryDirectory() as scratch:
        (stand_in := Path(scratch) / folder.name).mkdir()
        logged = log(data_path=str(stand_in))
    location = urlparse(mlflow.get_logged_model(logged.model_id).artifact_location)
    artifacts = Path(url2pathname(location.path) if location.scheme else location.geturl())
    shutil.copytree(
        folder, artifacts / logged.flavors["python_function"]["data"], copy_function=_link, dirs_exist_ok=True
    )
    return logged


def _link(stored: str, artifact: str) -> None:
    try:
        os.link(stored, artifact)
    except OSError:  # Such as on another disk.
        shutil.copy2(stored, artifact)
