"""The latest bulletin's three files, and its run in MLflow."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock
from kedro.io import AbstractDataset, DatasetError

from hazecast.datasets.tables import CsvDataset
from hazecast.project.hooks import TRACKING
from hazecast.reporting.bulletin.document import bulletin_document, bulletin_table
from hazecast.service.bulletin import Bulletin, Heading
from hazecast.storage.atomic import replacing


class BulletinDataset(AbstractDataset[tuple[Bulletin, str] | tuple[()], Path]):
    """Takes a bulletin and its page, and gives the page's path.

    No file is replaced until all three are written, and runs take turns. A replay never displaces one that went out.
    """

    def __init__(self, path: str, metadata: dict[str, Any] | None = None) -> None:
        self._path, self._written_to, self.metadata = Path(path), Path(path), metadata

    def save(self, data: tuple[Bulletin, str] | tuple[()]) -> None:
        if not data:  # Kedro cannot save None.
            return
        bulletin, page = data
        self._path.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path / ".bulletin.lock"), ExitStack() as stack:
            apart = bulletin.heading.replay and self._holds_one_that_went_out()
            self._written_to = self._path / "replays" / str(bulletin.heading.date) if apart else self._path
            drafts = {
                kind: stack.enter_context(replacing(self._written_to / f"bulletin.{kind}"))
                for kind in ["html", "csv", "json"]
            }
            drafts["html"].write_text(page, encoding="utf-8")
            CsvDataset(str(drafts["csv"])).save(bulletin_table(bulletin))
            drafts["json"].write_text(json.dumps(bulletin_document(bulletin), ensure_ascii=False), encoding="utf-8")

    def load(self) -> Path:
        return self._written_to / "bulletin.html"

    def _holds_one_that_went_out(self) -> bool:
        try:
            return not Heading.model_validate(json.loads((self._path / "bulletin.json").read_bytes())).replay
        except (OSError, ValueError, KeyError):
            return (self._path / "bulletin.html").exists()

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self._path)}


class BulletinRunDataset(AbstractDataset[tuple[Bulletin, Path], NoReturn]):
    """Takes a bulletin and its page's path, for the pipeline's run."""

    def __init__(self, metadata: dict[str, Any] | None = None) -> None:
        self.metadata = metadata

    def save(self, data: tuple[Bulletin, Path]) -> None:
        heading, page = data[0].heading, data[1]
        title = f"forecast {heading.issue_time:%Y-%m-%d %H:%M} v{heading.version}{' replay' * heading.replay}"
        parameters = {
            "issue_time": f"{heading.issue_time:%Y-%m-%dT%H:%M}",
            "bulletin_version": heading.version,
            "model_version": heading.models_version,
            "replay": heading.replay,
        }
        TRACKING.record("log_issue", title, parameters, heading.status, heading.notices, page)

    def load(self) -> NoReturn:
        raise DatasetError("Read these through MLflow")

    def _describe(self) -> dict[str, Any]:
        return {}
