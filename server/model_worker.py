"""Loads and runs each model on its own thread, so that a completion request never queues behind a hover."""

import asyncio
import gc
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum

logger = logging.getLogger(__name__)


class ModelStatus(StrEnum):
    """The state of a model, as `seqassist/status` sends it."""

    LOADING = "loading"
    READY = "ready"
    FAILED = "failed"
    OFF = "off"


class ModelThread:
    """The thread of one task. Successive workers share it, so one model is freed before the next is loaded."""

    def __init__(self, task: str, report_status: Callable[[BaseException | None], None]) -> None:
        """Create the thread of `task`. The event loop calls `report_status` after each load or background error."""
        self.task = task
        self.executor = ThreadPoolExecutor(1)
        self.report_status = report_status


class ModelWorker[Model]:
    """Runs jobs in order on one model. Their result is None if loading fails, or the worker stops before it loads."""

    def __init__(self, load_model: Callable[[], Model], thread: ModelThread, delay_seconds: float = 0) -> None:
        """Call `load_model` on `thread` after `delay_seconds`, or before the first job if that is earlier."""
        self._thread = thread
        self._loop = asyncio.get_running_loop()
        self._load_model: Callable[[], Model] | None = load_model
        self._model: Model | None = None
        self._load_timer = self._loop.call_later(delay_seconds, self.submit_job, lambda _: None)
        self.status = ModelStatus.LOADING

    def report_error(self, error: BaseException) -> None:
        """Show `error` in the editor. Any thread can call this."""
        self._loop.call_soon_threadsafe(self._thread.report_status, error)

    def _finish_loading(self, error: Exception | None) -> None:
        if self.status is not ModelStatus.OFF:
            self.status = ModelStatus.FAILED if error else ModelStatus.READY
            logger.info("%s model: %s", self._thread.task, self.status)
            self._thread.report_status(error)

    def _execute_job[Result](self, job: Callable[[Model], Result]) -> Result | None:
        load_model = self._load_model
        self._load_model = None
        if load_model and self.status is not ModelStatus.OFF:
            load_error = None
            try:
                self._model = load_model()
            except Exception as error:
                load_error = error
            self._loop.call_soon_threadsafe(self._finish_loading, load_error)
        return None if self._model is None else job(self._model)

    def run_job[Result](self, job: Callable[[Model], Result]) -> asyncio.Future[Result | None]:
        """Queue `job` and return the future of its result. Cancelling the future drops a job that has not started."""
        return self._loop.run_in_executor(self._thread.executor, self._execute_job, job)

    def submit_job(self, job: Callable[[Model], object]) -> None:
        """Queue a `job` that no request awaits, and report its error."""

        def check_result(future: asyncio.Future[object]) -> None:
            if error := future.exception():
                self.report_error(error)

        self.run_job(job).add_done_callback(check_result)

    def _free_model(self) -> None:
        if self._model is not None:
            self._model = None
            gc.collect()  # a reference cycle would keep the weights in memory during the next load

    def stop(self) -> None:
        """Finish the queued jobs, and then free the model."""
        self.status = ModelStatus.OFF
        self._load_timer.cancel()
        self._thread.executor.submit(self._free_model)
