"""A project's configuration, laid over the package's own so that an upgrade reaches it."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf

from hazecast.messages.errors import InputError
from hazecast.project.folders import BUNDLED_CONF
from hazecast.project.issue_hours import with_one_hour
from hazecast.storage.hashing import file_hash

BASE = "base"
FIRST_RELEASE = Path(__file__).with_name("conf_0.1.0.txt")
"""The start of the SHA-256, and the path, of each file that `hazecast init` of 0.1.0 copied into a project."""


class LayeredConfigLoader(OmegaConfigLoader):
    """From the bottom: the package's base, the project's base, the package's study, the project's study."""

    def __init__(
        self, conf_source: str, env: str | None = None, runtime_params: dict[str, Any] | None = None, **options: Any
    ) -> None:
        project, study = Path(conf_source), env or options["default_run_env"]
        if not project.is_dir():
            raise InputError(f"{project}: no such folder of settings")
        if study not in studies(project):
            raise InputError(f"There is no study '{study}'. Choose from: {', '.join(studies(project))}")
        self._project = project
        if project.samefile(BUNDLED_CONF):
            self._layers, self._copies = [project / study], set()
        else:
            self._layers = [project / BASE, BUNDLED_CONF / study, project / study]
            self._copies = _unedited_copies(project)
        # Kedro itself reads the bottom layer. A virtual environment's folder is often a hidden one.
        options |= {"default_run_env": BASE, "ignore_hidden": False}
        super().__init__(BUNDLED_CONF, None, runtime_params, **options)

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key != "parameters" or key in self:
            return self._merged(key)
        return deepcopy(self._parameters)

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        """A run asks for them several times."""
        return with_one_hour(self._merged("parameters"))

    def _merged(self, key: str) -> dict[str, Any]:
        if key == "catalog":
            hour_folder = self["parameters"].get("hour_folder", "")
            OmegaConf.register_resolver("hour_folder", lambda: hour_folder, replace=True)
        try:
            merged = super().__getitem__(key)
        except MissingConfigException:
            merged = None
        if key in self:  # Set by a hook, and so final.
            return merged or {}
        for folder in self._layers:
            if names := self._files(folder, key):
                layer = self.load_and_merge_dir_config(str(folder), names, key, set(), key == "credentials")
                merged = self._laid_over(merged or {}, layer, key)
        if merged is None:
            raise MissingConfigException(f"No {key} files were found in {self._project}")
        return merged

    def _files(self, folder: Path, key: str) -> list[str]:
        found = {path for pattern in self.config_patterns[key] for path in folder.glob(pattern.replace("/**", "/**/*"))}
        names = (path.relative_to(folder) for path in found - self._copies if path.is_file())
        return [name.as_posix() for name in names if not any(part.startswith(".") for part in name.parts)]

    def _laid_over(self, lower: dict[str, Any], upper: dict[str, Any], key: str) -> dict[str, Any]:
        if self.merge_strategy.get(key) == "soft":
            return OmegaConf.to_container(OmegaConf.merge(lower, upper))  # type: ignore[return-value]
        return lower | upper


def studies(project_conf: Path) -> list[str]:
    folders = [*BUNDLED_CONF.iterdir(), *project_conf.iterdir()]
    return sorted({folder.name for folder in folders if folder.is_dir()} - {BASE})


def _unedited_copies(conf: Path) -> set[Path]:
    """The project's files that only repeat what this release, or the first, has. They must not hide newer defaults."""
    released = {tuple(line.split()) for line in FIRST_RELEASE.read_text().splitlines()}
    current, outdated, edited = set(), set(), []
    for path in sorted(conf.glob("*/*.yml")):
        name, checksum = path.relative_to(conf).as_posix(), file_hash(path)
        if (BUNDLED_CONF / name).is_file() and file_hash(BUNDLED_CONF / name) == checksum:
            current.add(path)
        elif (checksum[:16], name) in released:
            outdated.add(path)
        elif path.parent.name == BASE and any(name == copied for _, copied in released):
            edited.append(path.name)
    if edited and any(path.parent.name == BASE for path in outdated):
        raise InputError(
            f"{conf / BASE} is a whole copy of hazecast 0.1.0's, with changes in {', '.join(edited)}. It would hide "
            "the newer defaults. Keep only the settings that you changed, and delete the folder's other files"
        )
    return current | outdated


def dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings by their full names, such as `lstm.training.patience`."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from dotted(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
