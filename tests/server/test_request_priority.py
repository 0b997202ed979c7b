"""`RequestPriority` blocks other threads while a completion request is pending."""

import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from polling import TIMEOUT_SECONDS

from seqassist.server.request_priority import MAX_WAIT_SECONDS, RequestPriority


@pytest.fixture
def priority():
    """Return a priority whose own timeout cannot end a wait within a test."""
    return RequestPriority(max_wait_seconds=2 * TIMEOUT_SECONDS)


def test_wait_ends_only_after_the_last_request(priority):
    with ThreadPoolExecutor(1) as executor:
        with priority.track_completion_request():
            with priority.track_completion_request():
                waiter = executor.submit(priority.wait_until_idle)
            assert not wait([waiter], timeout=0.1).done
        assert wait([waiter], timeout=TIMEOUT_SECONDS).done


def test_failed_request_is_no_longer_pending(priority):
    with pytest.raises(KeyError), priority.track_completion_request():
        raise KeyError
    with ThreadPoolExecutor(1) as executor:
        assert wait([executor.submit(priority.wait_until_idle)], timeout=TIMEOUT_SECONDS).done


def test_wait_times_out_while_a_request_is_pending():
    priority = RequestPriority()
    with priority.track_completion_request():
        start_time = time.monotonic()
        priority.wait_until_idle()
        assert MAX_WAIT_SECONDS / 2 < time.monotonic() - start_time < TIMEOUT_SECONDS
