"""`BackgroundIndexer` with a fake index: batching, rescans, errors and stopping."""

import queue
import threading
import weakref
from pathlib import Path

import pytest
from polling import TIMEOUT_SECONDS, wait_until

from seqassist.engine.errors import SeqassistError
from seqassist.server import background_indexer
from seqassist.server.background_indexer import MAX_REPORTED_ERROR_COUNT, BackgroundIndexer

ROOTS = [Path("project")]


class FakeIndex:
    """Records the calls of each batch. `set_text` raises its `text` if that is an exception."""

    def __init__(self):
        self.batches = queue.Queue()
        self.thread = None
        self._calls = []

    def set_text(self, name, text):
        if isinstance(text, Exception):
            raise text
        self._calls.append((name, text))

    def scan(self, roots, warn):
        self._calls.append(roots)

    def publish(self):
        self.thread = threading.current_thread()
        self.batches.put(self._calls)
        self._calls = []

    def wait_for_batch(self):
        """Return the calls of the next published batch."""
        return self.batches.get(timeout=TIMEOUT_SECONDS)


@pytest.fixture
def errors():
    """Return the list of the errors that the indexer reports."""
    return []


@pytest.fixture
def indexer(errors):
    """Yield an indexer that is not started."""
    indexer = BackgroundIndexer(errors.append)
    yield indexer
    indexer.stop()


def start_with_fake_index(indexer):
    """Start `indexer`, and return its new `FakeIndex`."""
    index = FakeIndex()
    indexer.start(index)
    return index


def test_queued_updates_form_one_batch_with_the_latest_values(indexer):
    indexer.set_text("a.md", "old")
    indexer.request_scan([Path("old")])
    indexer.set_text("a.md", "new")
    indexer.request_scan(ROOTS)
    index = start_with_fake_index(indexer)
    assert index.wait_for_batch() == [("a.md", "new"), ROOTS]
    indexer.set_text("a.md", None)
    assert index.wait_for_batch() == [("a.md", None)]


def test_rescan_happens_only_after_the_interval(indexer, monkeypatch):
    indexer.request_scan(ROOTS)
    index = start_with_fake_index(indexer)
    assert index.wait_for_batch() == [ROOTS]
    indexer.request_scan_if_due()
    indexer.set_text("a.md", "text")
    assert index.wait_for_batch() == [("a.md", "text")]
    monkeypatch.setattr(background_indexer, "RESCAN_INTERVAL_SECONDS", -1)
    indexer.request_scan_if_due()
    assert index.wait_for_batch() == [ROOTS]


def test_change_of_roots_ends_the_throttle(indexer, monkeypatch):
    monkeypatch.setattr(background_indexer, "THROTTLE_SECONDS_PER_CPU_SECOND", 1e12)
    monkeypatch.setattr(background_indexer, "MAX_THROTTLE_SECONDS", 2 * TIMEOUT_SECONDS)
    indexer.request_scan(ROOTS)
    index = start_with_fake_index(indexer)
    assert index.wait_for_batch() == [ROOTS]
    indexer.request_scan([])
    assert index.wait_for_batch() == [[]]


def test_repeated_error_is_reported_once_and_the_batch_continues(indexer, errors):
    indexer.set_text("a.md", SeqassistError("unreadable"))
    indexer.set_text("b.md", "text")
    indexer.set_text("c.md", SeqassistError("unreadable"))
    assert start_with_fake_index(indexer).wait_for_batch() == [("b.md", "text")]
    assert list(map(str, errors)) == ["unreadable"]


def test_number_of_reported_errors_is_bounded(indexer, errors):
    for number in range(2 * MAX_REPORTED_ERROR_COUNT):
        indexer.set_text(f"{number}.md", SeqassistError(f"error {number}"))
    start_with_fake_index(indexer).wait_for_batch()
    assert len(errors) == MAX_REPORTED_ERROR_COUNT


def test_stop_ends_the_thread_and_releases_the_index(indexer):
    indexer.request_scan(ROOTS)
    index = start_with_fake_index(indexer)
    index.wait_for_batch()
    indexer.stop()
    index.thread.join(TIMEOUT_SECONDS)
    assert not index.thread.is_alive()
    index_reference = weakref.ref(index)
    del index
    wait_until(lambda: index_reference() is None)
