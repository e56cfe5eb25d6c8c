"""The saved network."""

from pathlib import Path

from hazecast.data.network import Network
from hazecast.data.network_file import read_network, write_network
from hazecast.datasets.files import FileDataset


class NetworkDataset(FileDataset[Network]):
    """A run's nodes share one copy, since a large network takes a gigabyte."""

    _kept: tuple[int, Network] | None = None
    """With the file's time of change."""

    def _write(self, data: Network, path: Path) -> None:
        self._kept = None
        write_network(data, path)

    def _read(self, path: Path) -> Network:
        changed = path.stat().st_mtime_ns
        if self._kept is None or self._kept[0] != changed:
            self._kept = changed, read_network(path)
        return self._kept[1]
