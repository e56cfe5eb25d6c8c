"""What the NetCDF formats share: lazy opening, and reading only the cells that are asked for."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from hazecast.data.network import HOUR
from hazecast.messages.errors import InputError
from hazecast.sources.grids.geometry import GridCells
from hazecast.sources.grids.request import GridRequest

BLOCK_VALUES = 2_000_000
"""About how many values are read at once, whatever the size of the file."""
UNWRITTEN = 1e30
"""NetCDF's own fill value and IOAPI's "bad" value lie beyond this, and neither is declared."""


def open_lazily(path: Path, **decoding: Any) -> xr.Dataset:
    return xr.open_dataset(path, engine="netcdf4", cache=False, **(decoding or {"decode_cf": False}))


def require(file: xr.Dataset, kind: str, attributes: Collection[str], variables: Collection[str]) -> None:
    absent = [name for name in attributes if name not in file.attrs] + [name for name in variables if name not in file]
    if absent:
        raise InputError(f"not {kind}: it has no {', '.join(absent)}")


def terms(expression: str) -> list[str]:
    """The variables that `ASO4I + ASO4J` adds up."""
    return [name.strip() for name in expression.split("+")]


def chosen(file: xr.Dataset, request: GridRequest, usual: dict[str, str]) -> dict[str, str]:
    """The user's `variables`, which must all be there, or else the first of the usual ones for each header."""
    if (given := request.options.variables) is not None:
        for name in (name for expression in given for name in terms(expression)):
            if name not in file:
                raise InputError(f"no variable '{name}'. Its variables are: {', '.join(map(str, file.data_vars))}")
        return given
    found: dict[str, str] = {}
    for expression, header in usual.items():
        if request.wants(header) and all(name in file for name in terms(expression)):
            found.setdefault(header, expression)
    return {expression: header for header, expression in found.items()}


def unit_of(file: xr.Dataset, expression: str) -> str:
    units = {str(file[name].attrs.get("units", "")).strip() for name in terms(expression)}
    if len(units) > 1:
        raise InputError(f"the terms of '{expression}' have different units: {', '.join(sorted(units))}")
    return units.pop()


def at_cells(variable: xr.Variable, steps: np.ndarray, cells: GridCells) -> np.ndarray:
    """(step, ..., point) from a lazy (step, ..., row, column)."""
    values = np.empty((len(steps), *variable.shape[1:-2], len(cells.rows)), np.float32)
    if not values.size:
        return values
    top, left = cells.rows.min(), cells.columns.min()
    box = variable[..., top : cells.rows.max() + 1, left : cells.columns.max() + 1]
    at_once = max(1, BLOCK_VALUES * len(box) // box.size)
    for first in range(0, len(steps), at_once):
        block = box[steps[first : first + at_once]].to_numpy()
        values[first : first + at_once] = block[..., cells.rows - top, cells.columns - left]
    return np.where(np.abs(values) < UNWRITTEN, values, np.nan)


def lowest_layer_sum(file: xr.Dataset, expression: str, steps: np.ndarray, cells: GridCells) -> np.ndarray:
    """(step, point), from variables that are (step, row, column) or (step, layer, row, column), ground first."""
    variables = [file.variables[name] for name in terms(expression)]
    if any(variable.ndim not in (3, 4) for variable in variables):
        raise InputError(f"'{expression}' is not a series of maps")
    return np.sum([at_cells(one[:, 0] if one.ndim == 4 else one, steps, cells) for one in variables], axis=0)


def refuse_short_steps(times: np.ndarray) -> None:
    if (np.diff(np.unique(times)) < HOUR).any():
        raise InputError("its steps are shorter than an hour. Average them to hours first.")
