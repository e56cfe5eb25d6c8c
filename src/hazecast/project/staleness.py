"""Checks that the parameters are sound, and that a saved network and saved forecasts still belong to this run."""

from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from hazecast.messages.errors import InputError, RunFirst, users_error
from hazecast.project.folders import project_folder
from hazecast.project.issue_hours import open_hours, runs_by_hour
from hazecast.storage.hashing import forecasts_hash

MADE_BY = {
    "lstm_forecasts": "korea_lstm",
    "forest_forecasts": "pnw_random_forest",
    "blend_forecasts": "blend",
    "extra_forecasts": "extra_models",
}
MODEL_OF = {"lstm_forecasts": "lstm", "forest_forecasts": "forests", "blend_forecasts": "blend"}


class StalenessHooks:
    """Imports wait until a run needs them, since every `kedro` command loads this module."""

    @hook_impl
    def after_context_created(self, context: Any) -> None:
        """Nodes take only their own parameters, so none of them would notice a misspelt one."""
        from hazecast.project.parameters import validate_parameters

        self._settings = validate_parameters(context.config_loader["parameters"])

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog) -> None:
        if (hours := open_hours(dict(self._settings))) and runs_by_hour(run_params["pipeline_names"]):
            raise InputError(
                f"This study issues at {' and '.join(map(str, hours))}, and a session works on one hour. "
                "Give it the parameter only_hour, or use the command, which runs each in turn"
            )
        self._run_params, self._network_unchecked = run_params, "network" in pipeline.inputs()
        self._backtests = not pipeline.all_outputs().isdisjoint(["daily", *MADE_BY])
        self._trains = "new_models" in pipeline.all_outputs()
        if self._network_unchecked and not catalog.exists("network"):
            raise RunFirst("No network has been saved yet.", "data_engineering")

    @hook_impl(tryfirst=True)
    def before_node_run(self, catalog: DataCatalog, inputs: dict[str, Any]) -> None:
        if self._network_unchecked and "network" in inputs:
            self._network_unchecked = False
            self._check_network(inputs["network"], catalog)
        if saved := {name: table for name, table in inputs.items() if name in MADE_BY}:
            check_forecasts(saved, inputs["network"], self._settings)

    @hook_impl
    def after_node_run(self, catalog: DataCatalog, outputs: dict[str, Any]) -> None:
        """Inputs that the backtest or training would refuse are refused before they replace a good network."""
        if "network" in outputs and self._backtests:
            from hazecast.features.protocols import check_history

            check_history(outputs["network"], self._settings)
        if "network" in outputs and self._trains and catalog.exists("network"):
            from hazecast.service.retraining import check_replacement

            store = catalog.load("earlier_models")
            check_replacement(outputs["network"], lambda: catalog.load("network"), store, self._settings)

    def _check_network(self, network: Any, catalog: DataCatalog) -> None:
        try:
            inputs = catalog.load("inputs")
        except Exception as error:
            # Without the files there is nothing to compare with, unless the user has just pointed at them.
            if users_error(error) is None or "input_dir" in self._run_params["runtime_params"]:
                raise
            return
        if inputs.fingerprint(inputs.hashes(), self._settings) != network.fingerprint:
            raise RunFirst("The saved network was built from other inputs.", "data_engineering")


def check_forecasts(saved: dict[str, Any], network: Any, settings: Any) -> None:
    """One hint names every pipeline that is behind. A model that has not been run has no fingerprint."""
    from hazecast.models.extra.loading import extra_models
    from hazecast.models.registry import models_for, recipe_of

    models = {name: [model for model in models_for(settings) if model.name == MODEL_OF[name]] for name in MODEL_OF}
    models["extra_forecasts"] = extra_models(settings.extra_models, settings, project_folder())
    stale: list[str] = []
    for name in MADE_BY:
        if name in saved and (about := saved[name].attrs).get("fingerprint"):
            recipe = recipe_of(models[name])
            if (about["fingerprint"], about.get("recipe")) != (settings.fingerprint(network), recipe) or any(
                member in stale or forecasts_hash(saved[member]) != then for member, then in about["members"].items()
            ):
                stale.append(name)
    if pipelines := [MADE_BY[name] for name in stale]:
        message = f"The saved forecasts of {' and '.join(pipelines)} were made from other inputs or parameters."
        raise RunFirst(message, ",".join(pipelines))
