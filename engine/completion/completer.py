"""The completion API. A `Completer` holds what all documents share, and creates a `Draft` for each document."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from seqassist.engine.completion.context_tracker import ContextTracker
from seqassist.engine.completion.kv_cache import KVCacheState, get_cache_shape
from seqassist.engine.completion.sampling import sample_text
from seqassist.engine.completion.session import Draft
from seqassist.engine.completion.vocabulary_index import VocabularyIndex
from seqassist.engine.completion.word_boundary_heuristic import WordBoundaryHeuristic
from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.config import CompletionConfig
from seqassist.engine.retrieval.feature_extractor import RetrievalFeatureExtractor
from seqassist.engine.retrieval.mixer import Mixer
from seqassist.engine.retrieval.ngram_table import NgramTable
from seqassist.engine.retrieval.workspace_index import WorkspaceIndex
from seqassist.engine.runtime.loader import LoadedModel, load_model
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID

_MIN_TOKEN_PROBABILITY = 1e-38  # Keeps the logarithm finite when a float32 probability underflows.


class Completer:
    """A loaded completion model, with the tokenizer and the retrieval indexes that all documents share."""

    def __init__(
        self,
        model: Path | str | LoadedModel | None = None,
        threads: int | None = None,
        device: str = "cpu",
        phrases: bool = True,
        *,
        yield_control: Callable[[], object] = lambda: None,
    ) -> None:
        """Load the model directory `model`, or the bundled model if it is None, on `device` with `threads` threads.

        If `phrases` is true and the model has the bundled tokenizer, retrieval also uses the bundled n-gram table.
        `yield_control` is called between units of workspace indexing.
        """
        loaded_model = load_model("completion", model, device)
        config = loaded_model.config
        assert isinstance(config, CompletionConfig)
        self.config = config
        self.tokenizer = loaded_model.tokenizer
        self.runtime = loaded_model.runtime
        self.cache_bytes_per_draft = np.dtype(np.float32).itemsize * math.prod(get_cache_shape(config))
        self.workspace = WorkspaceIndex(self.tokenizer, yield_control)
        self.ngram_table = NgramTable.load(self.tokenizer) if phrases else None
        self._vocabulary = VocabularyIndex(self.tokenizer)
        self._mixer = Mixer(config.is_imported, has_ngram_table=self.ngram_table is not None)
        self._boundary_heuristic = WordBoundaryHeuristic() if config.is_imported else None
        # A small model's decode step is so short that a second thread gains little, and is slow under CPU contention.
        decode_thread_count = threads or (None if config.is_imported else 1)
        self._prefill_graph = self.runtime.load_graph("advance", threads)
        self._decode_graph = self.runtime.load_graph("step", decode_thread_count)

    def create_state(self) -> KVCacheState:
        """Return an empty KV cache and LSTM state for one token sequence."""
        return KVCacheState(self.config, self._prefill_graph, self._decode_graph, self.runtime.allocate_array)

    def draft(self, name: str | None = None, memory: bool = True) -> Draft:
        """Return the completion session of one document.

        Retrieval excludes the workspace text called `name`, which is an older copy of the document. If `memory` is
        false, retrieval is disabled.
        """
        feature_extractor = None
        if memory:
            feature_extractor = RetrievalFeatureExtractor(self.tokenizer, self.workspace, name, self.ngram_table)
        context = ContextTracker(self.tokenizer, self.create_state())
        return Draft(context, self._vocabulary, feature_extractor, self._mixer, self._boundary_heuristic)

    def complete(self, text: str) -> str:
        """Return the most probable continuation of `text`: the current or next word, and more if it is probable."""
        return "".join(self.draft().candidates(text, count=1))

    def generate(self, text: str, tokens: int, temperature: float = 1.0, seed: int | None = None) -> Iterator[str]:
        """Sample `tokens` tokens after `text`, and yield their text incrementally.

        A `temperature` of 0 selects greedy decoding. The same `seed` gives the same text.
        """
        if not 0 <= temperature < math.inf:
            raise SeqassistError(f"temperature must be finite and >= 0, got {temperature}")
        context = ContextTracker(self.tokenizer, self.create_state())
        return sample_text(context, self._vocabulary, text, tokens, temperature, np.random.default_rng(seed))

    def surprise(self, text: str) -> tuple[float, int]:
        """Return the negative log-likelihood of `text` in bits, with no context reset, and its token count."""
        tokens = self.tokenizer.encode(text)
        state = self.create_state()
        state.rewind_and_append(0, [BOS_EOS_TOKEN_ID])
        log_probabilities = np.log2(state.score_tokens(tokens).clip(min=_MIN_TOKEN_PROBABILITY))
        return -float(log_probabilities.sum(dtype=np.float64)), len(tokens)
