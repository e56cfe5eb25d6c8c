"""The fonts of figures, and one for Korean, Chinese and Japanese names that does not depend on the reader's machine."""

import base64
import io
from functools import cache
from importlib.resources import files
from pathlib import Path

import matplotlib as mpl
from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib.font_manager import FontEntry, findfont, fontManager

from hazecast.reporting.pages import east_asian_letters
from hazecast.storage.atomic import replacing
from hazecast.storage.hashing import fingerprint

EAST_ASIAN_FONT = str(files("hazecast.reporting") / "typeface" / "DroidSansFallback.ttf")
"""Its outlines are TrueType, the only kind that Matplotlib embeds in a PDF as journals ask."""
COMMON_LETTERS = (*range(0x20, 0x100), *map(ord, "\N{MINUS SIGN}\N{EN DASH}≤…"))

fontManager.addfont(EAST_ASIAN_FONT)


def figure_families(names: str) -> list[str]:
    """Each letter comes from the first that has it.

    DejaVu Sans is wider than browsers' own fonts, so labels that fit a figure also fit a page. The common letters and
    those of `names` come from small extracts, since cutting them from a whole font takes longer than drawing a PDF.
    """
    east_asian = [_extract(EAST_ASIAN_FONT, letters)] if (letters := east_asian_letters(names)) else []
    return [_extract(str(findfont("DejaVu Sans")), COMMON_LETTERS), "DejaVu Sans", *east_asian, "Droid Sans Fallback"]


@cache
def _extract(path: str, letters: tuple[int, ...]) -> str:
    """The family's name. Its file is kept in Matplotlib's cache."""
    family = f"hazecast-{fingerprint(mpl.__version__, letters)[:16]}"
    if not (file := Path(mpl.get_cachedir()) / f"{family}.ttf").exists():
        with replacing(file) as draft:
            draft.write_bytes(_subset(path, letters))
    fontManager.ttflist.append(FontEntry(fname=str(file), name=family, size="scalable"))
    return family


def font_face(letters: tuple[int, ...]) -> str:
    """A CSS rule that embeds the font "names", with only these East Asian letters."""
    font = base64.b64encode(_subset(EAST_ASIAN_FONT, letters, "woff")).decode()
    return f"@font-face {{ font-family: names; src: url(data:font/woff;base64,{font}); }}"


def _subset(path: str, letters: tuple[int, ...], flavor: str | None = None) -> bytes:
    options = subset.Options(layout_features=[], hinting=False, legacy_kern=True, glyph_names=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    subsetter, file = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(unicodes=letters)
    with TTFont(path, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = flavor
        font.save(file)
    return file.getvalue()
