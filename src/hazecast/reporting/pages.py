"""Self-contained pages. Their templates extend `page.html`."""

import base64
import zlib
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hazecast.reporting.names import label

TEMPLATES = Environment(
    loader=PackageLoader("hazecast.reporting", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"label": label, "thousands": "{:,}".format}
EAST_ASIAN = [range(0x1100, 0x1200), range(0x2E80, 0xD800), range(0xF900, 0xFFF0)]


def packed(content: bytes) -> str:
    """As text that a page can carry, and its script unpack with a `DecompressionStream`."""
    return base64.b64encode(zlib.compress(content, 4)).decode()


def render(template: str, *, caveat: str, **values: Any) -> str:
    """`template` is a path under `reporting`. Every value is escaped, unless it is `Markup`."""
    page = TEMPLATES.get_template(template).render(caveat=caveat, **values)
    if not (letters := east_asian_letters(page)):
        return page
    from hazecast.reporting.fonts import font_face  # Most pages need not wait for the font tools.

    return page.replace("</style>", f"{font_face(letters)}</style>", 1)


def east_asian_letters(text: str) -> tuple[int, ...]:
    return tuple(code for code in sorted(map(ord, set(text))) if any(code in block for block in EAST_ASIAN))
