"""Public files at fixed addresses, checked by hash."""

import os
from pathlib import Path
from urllib.parse import quote

import pooch

from hazecast.messages.errors import InputError
from hazecast.messages.validation import StrictModel
from hazecast.storage.hashing import file_hash

LOCAL_COPY = "HAZECAST_DATA"


class PinnedFiles(StrictModel):
    url: str
    files: dict[str, tuple[str, str]]
    """For each local name, the path below `url` and the SHA-256."""


def fetch(pinned: list[PinnedFiles], cache: Path) -> Path:
    """The folder that holds these files: the user's own copy if there is one, or `cache` after downloading."""
    local = os.environ.get(LOCAL_COPY)
    folder = Path(local) if local else cache
    for group in pinned:
        for name, (remote, sha256) in group.files.items():
            path = folder / name
            if not local:
                _download(f"{group.url}/{quote(remote)}", sha256, path)
            elif not path.is_file():
                raise InputError(f"{path}: not there, though {LOCAL_COPY} points at {folder}")
            elif file_hash(path) != sha256:
                raise InputError(f"{path}: its SHA-256 is not that of the published file, {sha256}")
    return folder


def _download(url: str, sha256: str, path: Path) -> None:
    try:
        pooch.retrieve(url, sha256, path.name, path.parent)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path.name}: cannot be downloaded from {url}. To read a local copy, set {LOCAL_COPY}. ({error})"
        ) from error
