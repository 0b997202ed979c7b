"""Runs the batches of one optimizer step in parallel threads.

On a CPU, one batch per thread uses the cores better than splitting each small matrix product among them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

MAX_PARALLEL_BATCHES = 4  # Each one keeps its activations in memory.


def configure_thread(thread_count: int | None) -> None:
    """Flush denormals in the calling thread, and limit its torch operations to `thread_count` threads if given."""
    torch.set_flush_denormal(True)  # Denormal attention weights would slow the matrix products considerably.
    if thread_count:
        torch.set_num_threads(thread_count)


class BatchExecutor:
    """A thread pool whose workers divide torch's threads among them. On a GPU, jobs run in the calling thread."""

    def __init__(self, device: str) -> None:
        thread_count = torch.get_num_threads()
        self._worker_count = min(thread_count, MAX_PARALLEL_BATCHES) if device == "cpu" else 1
        self._thread_pool = ThreadPoolExecutor(
            self._worker_count, initializer=configure_thread, initargs=(thread_count // self._worker_count,)
        )

    def map[Job, Result](self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """Yield the result of `function` for each of `jobs`, in order.

        The remainder that would leave a worker idle runs in the calling thread, on all cores.
        """
        parallel_count = len(jobs) - len(jobs) % self._worker_count if self._worker_count > 1 else 0
        yield from self._thread_pool.map(function, jobs[:parallel_count])
        yield from map(function, jobs[parallel_count:])
