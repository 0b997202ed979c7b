"""`ModelWorker` with a fake model: loading, job order, cancellation, errors and release."""

import asyncio
import functools
import threading
import weakref

import pytest
from polling import TIMEOUT_SECONDS

from seqassist.server.model_worker import ModelStatus, ModelThread, ModelWorker


class FakeModel:
    """A model with a reference cycle, which only the garbage collector can free."""

    def __init__(self):
        self.cycle = self


def run_in_event_loop(test):
    """Convert the coroutine function `test` to a function that pytest can call."""

    @functools.wraps(test)
    def run_test(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), TIMEOUT_SECONDS))

    return run_test


@pytest.fixture
def reports():
    """Return the list of the arguments of `report_status`."""
    return []


@pytest.fixture
def thread(reports):
    """Yield a model thread that appends to `reports`."""
    thread = ModelThread("completion", reports.append)
    yield thread
    thread.executor.shutdown()


@run_in_event_loop
async def test_first_job_loads_the_model_once_and_jobs_run_in_order(thread, reports):
    worker = ModelWorker(list, thread, delay_seconds=2 * TIMEOUT_SECONDS)
    assert worker.status is ModelStatus.LOADING
    for index in range(3):
        worker.submit_job(lambda model, index=index: model.append(index))
    assert await worker.run_job(tuple) == (0, 1, 2)
    assert await worker.run_job(lambda _: threading.get_ident()) != threading.get_ident()
    assert (worker.status, reports) == (ModelStatus.READY, [None])


@run_in_event_loop
async def test_model_loads_after_the_delay_without_a_job():
    loaded = asyncio.Event()
    worker = ModelWorker(FakeModel, ModelThread("translation", lambda _: loaded.set()), delay_seconds=0.01)
    await loaded.wait()
    assert worker.status is ModelStatus.READY


@run_in_event_loop
async def test_load_error_is_reported_once_and_jobs_return_none(thread, reports):
    worker = ModelWorker(lambda: 1 / 0, thread)
    assert [await worker.run_job(repr), await worker.run_job(repr)] == [None, None]
    assert worker.status is ModelStatus.FAILED
    assert list(map(type, reports)) == [ZeroDivisionError]


@run_in_event_loop
async def test_job_error_goes_to_its_caller_or_else_is_reported():
    reports = asyncio.Queue()
    worker = ModelWorker(dict, ModelThread("completion", reports.put_nowait))
    with pytest.raises(KeyError, match="awaited"):
        await worker.run_job(lambda model: model["awaited"])
    worker.submit_job(lambda model: model["background"])
    assert await reports.get() is None
    assert (await reports.get()).args == ("background",)
    assert await worker.run_job(len) == 0


@run_in_event_loop
async def test_cancelled_job_does_not_run(thread):
    worker = ModelWorker(list, thread)
    released = threading.Event()
    worker.submit_job(lambda _: released.wait(TIMEOUT_SECONDS))
    worker.run_job(lambda model: model.append("cancelled")).cancel()
    await asyncio.sleep(0)  # the event loop passes the cancellation to the executor
    released.set()
    assert await worker.run_job(tuple) == ()


@run_in_event_loop
async def test_worker_that_stops_before_loading_loads_nothing(thread, reports):
    released = threading.Event()
    thread.executor.submit(released.wait, TIMEOUT_SECONDS)
    worker = ModelWorker(FakeModel, thread)
    result = worker.run_job(repr)
    worker.stop()
    released.set()
    assert await result is None
    assert (worker.status, reports) == (ModelStatus.OFF, [])


@run_in_event_loop
async def test_stopped_model_is_freed_before_the_next_one_loads(thread):
    first_worker = ModelWorker(FakeModel, thread)
    first_model = await first_worker.run_job(weakref.ref)
    first_worker.stop()
    second_worker = ModelWorker(lambda: [first_model()], thread)
    assert await second_worker.run_job(tuple) == (None,)
