"""The inference state of one token sequence: a sliding KV cache, LSTM checkpoints, and a speculative prefix tree.

In shape comments, V is the vocabulary size, K the number of key-value heads, and E the head dimension.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from seqassist.engine.models.attention_mask import build_attention_bias
from seqassist.engine.models.config import TRAINING_SEQUENCE_LENGTH, CompletionConfig
from seqassist.engine.runtime.interface import Array, GraphFunction

PREFILL_CHUNK_TOKENS = 128  # Each chunk leaves a checkpoint, so this also bounds what a rewind recomputes.
GUARANTEED_REWIND_TOKENS = 512
MAX_SPECULATIVE_PATH_TOKENS = 64
MAX_SPECULATIVE_NODES = 64
MAX_TOKENS_BEFORE_RESET = 3 * TRAINING_SEQUENCE_LENGTH // 4

_get_attention_bias = lru_cache(maxsize=8)(build_attention_bias)
_NO_PROBABILITIES = np.empty(0, dtype=np.int64)


def get_cache_shape(config: CompletionConfig) -> tuple[int, ...]:
    """Return the shape [2 * blocks, rows, 1, K, E] of the KV cache for `config`. A row holds one token."""
    row_count = config.window + GUARANTEED_REWIND_TOKENS + 3 * PREFILL_CHUNK_TOKENS + MAX_SPECULATIVE_PATH_TOKENS
    return 2 * config.blocks, row_count, 1, config.key_value_heads, config.width // config.heads


@dataclass
class CacheNode:
    """The outputs of one forward pass. `children` has a node for each next token that was evaluated speculatively."""

    state: Array  # The LSTM state after the last token.
    probabilities: np.ndarray  # [outputs, V], the next-token distribution at each requested position.
    keys_values: Array  # [2 * blocks, tokens, 1, K, E]
    children: dict[int, CacheNode] = field(default_factory=dict)


class KVCacheState:
    """The KV cache and LSTM state for one token sequence, of which `length` tokens are committed.

    `rewind_and_append` commits tokens. `predict_next_token` evaluates uncommitted tokens and caches each result in a
    prefix tree, so committing the same tokens later needs no forward pass.
    """

    def __init__(
        self,
        config: CompletionConfig,
        prefill_graph: GraphFunction,
        decode_graph: GraphFunction,
        allocate_array: Callable[..., Array],
    ) -> None:
        """Allocate an empty cache for `config` with `allocate_array`.

        `prefill_graph` evaluates a chunk of tokens, and `decode_graph` a single token.
        """
        self._config = config
        self._prefill_graph = prefill_graph
        self._decode_graph = decode_graph
        self._retained_row_count = config.window + GUARANTEED_REWIND_TOKENS + PREFILL_CHUNK_TOKENS
        self._cache = allocate_array(get_cache_shape(config))
        self.reset()

    def reset(self) -> None:
        """Discard all tokens."""
        self.length = 0
        self._evicted_count = 0  # The sequence position of cache row 0.
        self._cached_tokens: list[int] = []  # The token of each committed row.
        # LSTM states by sequence length, in ascending order.
        self._checkpoints = {0: np.zeros(self._config.get_state_shape(1), dtype=np.float32)}
        self._last_node = CacheNode(self._checkpoints[0], _NO_PROBABILITIES, self._cache[:, :0])
        self._speculative_count = 0

    @property
    def needs_context_reset(self) -> bool:
        """Whether the sequence is so long that the model predicts better from a new, shorter context."""
        return self._config.has_position_saturation and self.length > MAX_TOKENS_BEFORE_RESET

    def can_rewind_to(self, keep_count: int) -> bool:
        """Return whether `rewind_and_append` can return to the first `keep_count` tokens."""
        return keep_count == self.length or next(iter(self._checkpoints)) < keep_count

    def rewind_and_append(self, keep_count: int, tokens: Sequence[int]) -> None:
        """Keep the first `keep_count` committed tokens, and commit `tokens` after them."""
        if keep_count < self.length:
            # A checkpoint stores no probabilities, so at least one token must be evaluated after it.
            removed_tokens = self._restore_checkpoint(min(keep_count, keep_count + len(tokens) - 1))
            tokens = [*removed_tokens[: keep_count - self.length], *tokens]
        start = 0
        while start < len(tokens) and (child := self._last_node.children.get(tokens[start])):
            self._commit([tokens[start]], child)
            self._speculative_count = max(0, self._speculative_count - 1)
            start += 1
        for offset in range(start, len(tokens), PREFILL_CHUNK_TOKENS):
            chunk = tokens[offset : offset + PREFILL_CHUNK_TOKENS]
            output_indices = [len(chunk) - 1] if offset + PREFILL_CHUNK_TOKENS >= len(tokens) else []
            self._commit(chunk, self._run_model(chunk, self.length, self._last_node.state, output_indices))
            self._speculative_count = 0

    def predict_next_token(self, path: Sequence[int] = ()) -> np.ndarray:
        """Return the next-token probabilities [V] after the committed tokens and the uncommitted tokens `path`."""
        nodes = [self._last_node]
        for depth, token in enumerate(path):
            parent = nodes[-1]
            if token not in parent.children:
                for position, node in enumerate(nodes[1:], self.length):
                    self._write_keys_values(node, position)
                parent.children[token] = self._run_model([token], self.length + depth, parent.state, [0])
                self._limit_speculative_tree(nodes, path)
            nodes.append(parent.children[token])
        return nodes[-1].probabilities[-1]

    def iterate_predictions(self, tokens: Sequence[int]) -> Iterator[np.ndarray]:
        """Commit `tokens`, and yield the next-token probabilities [V] before each of them."""
        for offset in range(0, len(tokens), PREFILL_CHUNK_TOKENS):
            chunk = tokens[offset : offset + PREFILL_CHUNK_TOKENS]
            yield self.predict_next_token()
            self._commit(chunk, self._run_model(chunk, self.length, self._last_node.state, range(len(chunk))))
            yield from self._last_node.probabilities[:-1]

    def score_tokens(self, tokens: Sequence[int]) -> np.ndarray:
        """Commit `tokens`, and return the conditional probability of each of them."""
        predictions = self.iterate_predictions(tokens)
        return np.array([probabilities[token] for token, probabilities in zip(tokens, predictions, strict=True)])

    def _run_model(
        self, tokens: Sequence[int], position: int, state: Array, output_indices: Sequence[int]
    ) -> CacheNode:
        """Evaluate `tokens` at sequence `position`, and compute probabilities only at `output_indices`."""
        end_row = position - self._evicted_count
        past = self._cache[:, max(0, end_row - self._config.window + 1) : end_row]
        batch = np.array([tokens], dtype=np.int64)
        if len(tokens) == len(output_indices) == 1:
            outputs = self._decode_graph(batch, state, *past)
        else:
            bias = _get_attention_bias(self._config, len(tokens), past.shape[1])
            outputs = self._prefill_graph(batch, state, bias, np.array(output_indices, dtype=np.int64), *past)
        probabilities, new_state, *new_keys_values = outputs
        return CacheNode(new_state, probabilities, new_keys_values[0] if new_keys_values else self._cache[:, :0])

    def _write_keys_values(self, node: CacheNode, position: int) -> None:
        start_row = position - self._evicted_count
        self._cache[:, start_row : start_row + node.keys_values.shape[1]] = node.keys_values

    def _commit(self, tokens: Sequence[int], node: CacheNode) -> None:
        """Append `tokens`, whose forward pass produced `node`."""
        self._write_keys_values(node, self.length)
        self._cached_tokens += tokens
        self.length += len(tokens)
        self._checkpoints[self.length] = node.state
        self._last_node = node
        excess_count = len(self._cached_tokens) - self._retained_row_count
        if excess_count >= PREFILL_CHUNK_TOKENS:
            self._evict_rows(excess_count)

    def _evict_rows(self, row_count: int) -> None:
        """Remove the oldest `row_count` rows, and the checkpoints whose attention window includes them."""
        # An index array forces a copy, which is required because the two ranges overlap.
        source_rows = np.arange(self._retained_row_count) + row_count
        self._cache[:, : self._retained_row_count] = self._cache[:, source_rows]
        del self._cached_tokens[:row_count]
        self._evicted_count += row_count
        min_length = self._evicted_count + self._config.window - 1
        self._checkpoints = {length: state for length, state in self._checkpoints.items() if length >= min_length}

    def _restore_checkpoint(self, max_length: int) -> list[int]:
        """Return to the last checkpoint of at most `max_length` tokens, and return the tokens that this removes."""
        while (length := next(reversed(self._checkpoints))) > max_length:
            del self._checkpoints[length]
        removed_tokens = self._cached_tokens[length - self._evicted_count :]
        del self._cached_tokens[length - self._evicted_count :]
        self.length = length
        self._last_node = CacheNode(self._checkpoints[length], _NO_PROBABILITIES, self._cache[:, :0])
        return removed_tokens

    def _limit_speculative_tree(self, nodes: list[CacheNode], path: Sequence[int]) -> None:
        """Count a new node, and prune the tree to `path` if there are more than `MAX_SPECULATIVE_NODES`.

        Without pruning, repeated typing and deleting at one position would grow the tree without bound.
        """
        self._speculative_count += 1
        if self._speculative_count > MAX_SPECULATIVE_NODES:
            self._speculative_count = 0
            for node, token in zip(nodes, path, strict=False):
                node.children = {token: node.children[token]}
