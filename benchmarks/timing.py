"""How benchmarks time a call."""

import time
import timeit
from collections.abc import Callable


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Time the fastest of some calls, with the garbage collector on, as users have it."""
    return min(timeit.repeat(work, "import gc; gc.enable()", number=1, repeat=repeats))


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The same in processor time, which other programs disturb less. It leaves out children."""
    timer = timeit.Timer(work, "import gc; gc.enable()", time.process_time)
    calls, seconds = timer.autorange()  # The clock may tick more slowly than one call runs.
    return min([seconds, *timer.repeat(repeats - 1, calls)]) / calls
