"""Gives completion requests priority: other threads wait between their steps while one is pending."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

MAX_WAIT_SECONDS = 0.05  # so that continuous typing slows other work but does not starve it


class RequestPriority:
    """Counts the pending completion requests, and lets other threads wait until there are none."""

    def __init__(self, max_wait_seconds: float = MAX_WAIT_SECONDS) -> None:
        """Create an idle state. One call of `wait_until_idle` blocks for at most `max_wait_seconds`."""
        self._max_wait_seconds = max_wait_seconds
        self._request_count = 0
        self._idle_event = threading.Event()
        self._idle_event.set()

    @contextmanager
    def track_completion_request(self) -> Iterator[None]:
        """Count one request as pending inside the `with` block. Only the event loop's thread may call this."""
        self._request_count += 1
        self._idle_event.clear()
        try:
            yield
        finally:
            self._request_count -= 1
            if not self._request_count:
                self._idle_event.set()

    def wait_until_idle(self) -> None:
        """Block until no completion request is pending, or until the timeout."""
        if not self._idle_event.is_set():
            self._idle_event.wait(self._max_wait_seconds)
