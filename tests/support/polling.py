"""Waits for a result that another thread or process produces."""

import time
from collections.abc import Callable

TIMEOUT_SECONDS = 60


def wait_until(
    condition: Callable[[], object],
    *,
    interval_seconds: float = 0.1,
    describe_failure: Callable[[], str] = lambda: "the condition is still false",
) -> None:
    """Call `condition` every `interval_seconds` until it is true. At the timeout, fail with `describe_failure()`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"timed out after {TIMEOUT_SECONDS} s: {describe_failure()}"
        time.sleep(interval_seconds)
