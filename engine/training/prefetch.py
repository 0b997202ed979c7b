"""Prepares batches in worker processes, because a GPU consumes text faster than one core can tokenize it."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

MAX_WORKER_COUNT = 10

type Batch = tuple[Tensor, ...]  # The inputs of the task's model, then the target tokens, padded with 0.


def get_worker_count(device: str) -> int:
    """Return the number of workers for `device`. Only forked processes share the corpus without copying it."""
    if sys.platform == "linux" and device == "cuda":
        return min(MAX_WORKER_COUNT, len(os.sched_getaffinity(0)) - 1)
    return 0


class _PoolDataset(Dataset):
    """Maps a pool index to its batches as arrays. Each tensor would need a shared-memory file descriptor."""

    def __init__(self, create_batches: Callable[[int], list[Batch]]) -> None:
        self._create_batches = create_batches

    def __getitem__(self, index: int) -> list[list[np.ndarray]]:
        return [[tensor.numpy() for tensor in batch] for batch in self._create_batches(index)]


def prefetch_batches(
    create_batches: Callable[[int], list[Batch]], indices: Iterable[int], worker_count: int
) -> Iterator[list[Batch]]:
    """Yield `create_batches(index)` for each of `indices`, in order, computed ahead by `worker_count` processes."""
    loader = DataLoader(
        _PoolDataset(create_batches),
        batch_size=None,
        sampler=indices,
        num_workers=worker_count,
        collate_fn=list,  # The default would convert the arrays back to tensors in the worker.
        multiprocessing_context="fork" if worker_count else None,
        prefetch_factor=1 if worker_count else None,
    )
    for batches in loader:
        yield [tuple(map(torch.from_numpy, batch)) for batch in batches]
