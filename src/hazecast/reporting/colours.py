"""The colours of pages and figures, which colour-blind readers can tell apart."""

INK, MUTED, RULE = "#1c2530", "#566270", "#d5dbe2"
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000")
"""Okabe and Ito's."""


def ink_on(colour: str) -> str:
    """Black or white, whichever has more contrast with a category's colour (WCAG's relative luminance)."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#ffffff"
