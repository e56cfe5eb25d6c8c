"""Model files, as a study's catalog describes them."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import NonNegativeInt

from hazecast.messages.errors import InputError
from hazecast.sources.grids.extraction import GridFormat
from hazecast.sources.grids.fields import GridFields, MapOptions
from hazecast.sources.grids.guidance import GridGuidance
from hazecast.sources.inputs import GuidanceInput


class GridFiles(MapOptions):
    """`docs/sources.md` describes the fields. Each method takes the paths that `files` matches."""

    format: GridFormat
    files: str | list[str]
    """Files, folders or globs."""
    name: str
    delay_hours: NonNegativeInt | None = None
    shortest_lead_hours: NonNegativeInt | None = None

    def guidance(self, paths: Iterable[Path]) -> GuidanceInput:
        source = GridGuidance(self._model_files(paths), self.format, self)
        return GuidanceInput(self.name, source, self.delay_hours, self.analysis, self.shortest_lead_hours)

    def fields(self, paths: Iterable[Path]) -> GuidanceInput:
        return GuidanceInput(self.name, GridFields(self._model_files(paths), self.format, self), self.delay_hours)

    def _model_files(self, paths: Iterable[Path]) -> list[Path]:
        found = [path for path in paths if path.suffix != ".idx"]  # An index often lies beside each GRIB file.
        if not found:
            raise InputError(f"{self.files}: no model file, only indexes")
        return found
