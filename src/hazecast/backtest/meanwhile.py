"""Short work on another core. A fork starts with all that is loaded, where a worker would take seconds to import it."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def meanwhile(work: Callable[[], Result]) -> Callable[[], Result]:
    """Start work that changes nothing, and give the function that waits for its result.

    Forking is safe only on Linux, and while no other thread could hold a lock. Otherwise a thread does the work.
    """
    if sys.platform != "linux" or threading.active_count() > 1 or joblib.cpu_count() == 1:
        thread = ThreadPoolExecutor(1)
        future = thread.submit(work)
        thread.shutdown(wait=False)
        return future.result
    receiver, sender = Pipe(duplex=False)
    if not (child := os.fork()):
        try:
            receiver.close()
            gc.disable()  # It would touch, and so copy, every page of the parent.
            threadpool_limits(1)  # OpenMP would wait for threads that a fork does not have.
            sender.send(work())
        finally:
            os._exit(0)
    sender.close()

    def result() -> Result:
        received = []
        with receiver, suppress(EOFError, OSError):
            received.append(receiver.recv())
        os.waitpid(child, 0)
        return received[0] if received else work()  # If it failed there, here its error comes with a traceback.

    return result
