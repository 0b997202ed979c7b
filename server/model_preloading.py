"""Loads the completion model concurrently with the import of the LSP libraries, which takes longer."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from seqassist.engine.completion import Completer
from seqassist.server.request_priority import RequestPriority
from seqassist.server.settings import ModelOptions


class _PreloadedModel(NamedTuple):
    """A completion model that is loading, and the options that it was started with."""

    options: ModelOptions
    future: Future[Completer]


class CompleterLoader:
    """Creates `Completer` objects, and can start to load the first one before the server exists."""

    def __init__(self, priority: RequestPriority) -> None:
        """Create a loader whose models delay their indexing while `priority` has a completion request."""
        self._priority = priority
        self._preloaded_model: _PreloadedModel | None = None

    def _load_model(self, options: ModelOptions) -> Completer:
        return Completer(*options, yield_control=self._priority.wait_until_idle)

    def preload_model(self, options: ModelOptions) -> None:
        """Start to load the model that `options` describes, on a new thread."""
        self._preloaded_model = _PreloadedModel(options, ThreadPoolExecutor(1).submit(self._load_model, options))

    def take_load_function(self, options: ModelOptions) -> Callable[[], Completer]:
        """Return a blocking function that returns the model of `options`. A preloaded model is used at most once."""
        preloaded_model = self._preloaded_model
        self.discard_preloaded_model()
        if preloaded_model and preloaded_model.options == options:
            return preloaded_model.future.result
        return partial(self._load_model, options)

    def discard_preloaded_model(self) -> None:
        """Release the preloaded model, if there is one."""
        self._preloaded_model = None
