"""Updates the workspace index on a background thread, which sleeps while there is no work."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from seqassist.engine.errors import SeqassistError
from seqassist.engine.retrieval import WorkspaceIndex
from seqassist.server.error_formatting import format_error

RESCAN_INTERVAL_SECONDS = 30  # for clients that do not report changed files
MAX_REPORTED_ERROR_COUNT = 5
THROTTLE_SECONDS_PER_CPU_SECOND = 3
MAX_THROTTLE_SECONDS = 2


class BackgroundIndexer:
    """Queues updates of a `WorkspaceIndex`. No method blocks, and the updates that accumulate form one batch."""

    def __init__(self, report_error: Callable[[Exception], None]) -> None:
        """Create an idle indexer. `report_error` receives each distinct error once, on the background thread."""
        self._report_error = report_error
        self._reported_messages: set[str] = set()
        self._condition = threading.Condition()
        self._roots: Sequence[Path] = ()
        self._pending_texts: dict[str, str | None] = {}
        self._is_scan_pending = False
        self._is_stopped = False
        self._last_scan_time = time.monotonic()

    def start(self, index: WorkspaceIndex) -> None:
        """Start the thread that applies the queued and all later updates to `index`."""
        threading.Thread(target=self._process_updates, args=[index], daemon=True).start()

    def stop(self) -> None:
        """End the thread after its current batch, and discard the queued updates."""
        with self._condition:
            self._is_stopped = True
            self._condition.notify()

    def request_scan(self, roots: Sequence[Path]) -> None:
        """Queue a scan of the directories `roots`, which replace the previous roots."""
        with self._condition:
            self._roots = roots
            self._is_scan_pending = True
            self._last_scan_time = time.monotonic()
            self._condition.notify()

    def request_scan_if_due(self) -> None:
        """Queue a scan if the last one is old. Keystrokes call this instead of a timer, so idling uses no CPU."""
        if time.monotonic() - self._last_scan_time > RESCAN_INTERVAL_SECONDS:
            self.request_scan(self._roots)

    def set_text(self, name: str, text: str | None) -> None:
        """Queue `text` as the content of the open document `name`. None removes the document."""
        with self._condition:
            self._pending_texts[name] = text
            self._condition.notify()

    def _process_updates(self, index: WorkspaceIndex) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._is_stopped or self._is_scan_pending or self._pending_texts)
                if self._is_stopped:
                    return
                roots = self._roots
                must_scan = self._is_scan_pending
                texts = self._pending_texts
                self._is_scan_pending = False
                self._pending_texts = {}
            start_time = time.thread_time()
            self._update_index(index, texts, roots if must_scan else None)
            self._throttle(roots, cpu_seconds=time.thread_time() - start_time)

    def _throttle(self, scanned_roots: Sequence[Path], cpu_seconds: float) -> None:
        """Sleep, so that changing files cannot occupy a core. A change of roots, such as an opt-out, ends the sleep."""
        timeout_seconds = min(MAX_THROTTLE_SECONDS, THROTTLE_SECONDS_PER_CPU_SECOND * cpu_seconds)
        with self._condition:
            self._condition.wait_for(lambda: self._is_stopped or self._roots != scanned_roots, timeout_seconds)

    def _update_index(self, index: WorkspaceIndex, texts: dict[str, str | None], roots: Sequence[Path] | None) -> None:
        """Apply one batch. Each step is independent, and a failed step leaves its text out of the index."""
        while texts:
            with self._catch_errors():
                index.set_text(*texts.popitem())
        if roots is not None:
            with self._catch_errors():
                index.scan(roots, self._report_skipped_directory)
        with self._catch_errors():
            index.publish()

    def _report_skipped_directory(self, reason: str) -> None:
        self._report_error_once(SeqassistError(f"a directory is excluded from the workspace index: {reason}"))

    def _report_error_once(self, error: Exception) -> None:
        message = format_error(error)
        if message not in self._reported_messages and len(self._reported_messages) < MAX_REPORTED_ERROR_COUNT:
            self._reported_messages.add(message)
            self._report_error(error)

    @contextmanager
    def _catch_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._report_error_once(error)
