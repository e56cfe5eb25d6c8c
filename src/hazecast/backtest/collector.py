"""Settings of Python's garbage collector, for a command's process and for its workers."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports make millions of lasting objects, which it would search again and again, and once more at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
