from functools import partial
from pathlib import Path

from hazecast.reporting.bulletin.page import bulletin_page
from hazecast.reporting.bulletin.summary import summary_lines
from hazecast.service.archive import BulletinArchive, NewBulletin
from hazecast.service.bulletin import Bulletin, Status
from hazecast.service.issue_dates import reading_limit
from hazecast.service.model_store import ModelStore
from hazecast.service.morning import next_bulletin
from hazecast.service.settings import BulletinOptions
from hazecast.sources.conventions import Conventions
from hazecast.sources.history import History, Recent
from hazecast.sources.inputs import Inputs


def read_recent(
    history: History, inputs: Inputs, downloads: object, conventions: Conventions, options: BulletinOptions
) -> tuple[Recent, History]:
    """`inputs` reads the downloads, so this takes them only to come after them."""
    return history.recent(inputs, conventions, reading_limit(options)), history


def forecast(
    recent: Recent,
    store: ModelStore,
    archive: BulletinArchive,
    options: BulletinOptions,
    only_hour: int | None,
    outlines: str | None,
) -> NewBulletin:
    if only_hour is not None:
        options = options.model_copy(update={"issue_hours": [only_hour]})
    bulletin = next_bulletin(recent.network, recent.unread, store, archive, options)
    return bulletin, partial(bulletin_page, geojson=outlines)


def write_bulletin(archived: tuple[Bulletin, str]) -> tuple[Bulletin, str]:
    """Nothing goes out that the archive does not have."""
    return archived


def announce(archived: tuple[Bulletin, str], page: Path) -> tuple[Status, tuple[Bulletin, Path]]:
    bulletin, _ = archived
    print_bulletin(bulletin, page)
    return bulletin.heading.status, (bulletin, page)


def print_bulletin(bulletin: Bulletin, page: Path) -> None:
    print(*summary_lines(bulletin), sep="\n")
    shown = page.relative_to(Path.cwd()) if page.is_relative_to(Path.cwd()) else page
    print(f"The bulletin is {shown}, with .csv and .json")
