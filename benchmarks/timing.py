"""Wall-clock timing for the benchmarks."""

import time
from collections.abc import Callable


def measure_milliseconds(function: Callable[..., object], *arguments: object) -> float:
    """Call `function` with `arguments`, and return the elapsed milliseconds."""
    start_time = time.perf_counter()
    function(*arguments)
    return 1000 * (time.perf_counter() - start_time)
