"""The network as one NetCDF file, so that its parts always belong together."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import xarray as xr

from hazecast.data.network import Doubt, Guidance, Network
from hazecast.data.pollutants import DEFAULT_POLLUTANTS
from hazecast.messages.validation import check_format

FORMAT = 1
DESCRIPTION = ["simulated", "origin", "input_hashes", "fingerprint"]
SOURCE_DESCRIPTION = ["name", "delay_hours", "analysis", "shortest_lead_hours"]
TABLES = ["sites", "official"]


def write_network(network: Network, path: Path) -> None:
    about = {name: getattr(network, name) for name in DESCRIPTION}
    about |= {name: _table_as_json(getattr(network, name)) for name in TABLES}
    about |= {"wanted": network.wanted, "unlisted_sites": network.unlisted_sites, "doubts": network.doubts}
    groups = {
        "/": xr.Dataset(attrs={"format": FORMAT, "about": json.dumps(about, default=str)}),
        "observations": network.observations,
        "waits": network.waits,
    }
    sources = {f"guidance_{index}": source for index, source in enumerate(network.guidance)} | {
        "fields": network.fields
    }
    for group, source in sources.items():
        if source:
            described = {name: getattr(source, name) for name in SOURCE_DESCRIPTION}
            groups[group] = _bare(source.values, about=json.dumps(described))
            if source.members:
                groups[f"{group}_members"] = _bare(source.members)
    for group, values in groups.items():
        values.to_netcdf(path, "w" if group == "/" else "a", group=group, engine="netcdf4")


def _bare(values: xr.Dataset, **attributes: str) -> xr.Dataset:
    """Without its files' encodings and attributes. xarray's own methods for that would copy every array."""
    arrays, axes = (
        {name: (array.dims, array.to_numpy()) for name, array in part.items()}
        for part in (values.data_vars, values.coords)
    )
    return xr.Dataset(arrays, axes, attributes)


def read_network(path: Path, cut: Callable[[Network], Network] = lambda network: network) -> Network:
    """Only what `cut` keeps is read from the disk."""
    with xr.open_datatree(path, engine="netcdf4", decode_times=xr.coders.CFDatetimeCoder(time_unit="s")) as tree:
        check_format(path, tree.attrs.get("format"), FORMAT)
        network = cut(_unread(tree))
        for source in filter(None, [*network.guidance, network.fields]):
            for part in filter(None, [source.values, source.members]):
                part.load()
        network.observations.load()
        network.waits.load()
        return network


def _unread(tree: xr.DataTree) -> Network:
    about = json.loads(tree.attrs["about"])
    groups = {str(name): group.to_dataset() for name, group in tree.children.items()}

    def source(group: str) -> Guidance:
        values = groups[group]
        return Guidance(values=values, members=groups.get(f"{group}_members"), **json.loads(values.attrs.pop("about")))

    return Network(
        **{name: about[name] for name in DESCRIPTION},
        sites=_table_from_json(about["sites"]).set_index("site"),
        official=_table_from_json(about["official"]),
        wanted=tuple(about.get("wanted", DEFAULT_POLLUTANTS)),
        unlisted_sites=tuple(about.get("unlisted_sites", ())),
        doubts=tuple(
            Doubt(site, variable, pd.Timestamp(first), pd.Timestamp(last), typical)
            for site, variable, first, last, typical in about.get("doubts", ())
        ),
        observations=groups["observations"],
        waits=groups["waits"],
        guidance=tuple(source(group) for index in range(len(groups)) if (group := f"guidance_{index}") in groups),
        fields=source("fields") if "fields" in groups else None,
    )


def _table_as_json(table: pd.DataFrame) -> dict:
    table = table.reset_index(drop=table.index.name is None)
    return {
        "types": table.dtypes.astype(str).to_dict(),
        "rows": json.loads(table.to_json(orient="values", date_format="iso")),
    }


def _table_from_json(table: dict) -> pd.DataFrame:
    return pd.DataFrame(table["rows"], columns=list(table["types"]), dtype=object).astype(table["types"])
