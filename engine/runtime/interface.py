"""The interface that both inference backends implement."""

import os
from collections.abc import Callable
from typing import Any, Protocol

Array = Any  # A NumPy array, or a tensor on the backend's device.
GraphFunction = Callable[..., list[Array]]  # Inputs and outputs are in the order of the graph's `forward`.


class Runtime(Protocol):
    """An inference backend for one model."""

    def load_graph(self, graph: str, threads: int | None) -> GraphFunction:
        """Return a function that runs the graph named `graph` on `threads` threads, or on the default count."""

    def allocate_array(self, shape: tuple[int, ...]) -> Array:
        """Allocate an uninitialized float32 array of `shape` on the device, for inputs such as the KV cache."""


def get_default_thread_count() -> int:
    """Return at most 2: the models are too small to gain from more threads, and the editor needs the other cores."""
    return min(2, os.cpu_count() or 1)
