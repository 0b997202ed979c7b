"""Temperature sampling from the model's distribution, without retrieval."""

import codecs
from collections.abc import Iterator

import numpy as np

from seqassist.engine.completion.context_tracker import ContextTracker
from seqassist.engine.completion.token_healing import TokenHealingCandidates
from seqassist.engine.completion.vocabulary_index import VocabularyIndex

_BLOCK_TOKENS = 128
_MIN_SAMPLING_TEMPERATURE = 1e-6  # A lower temperature selects greedy decoding.


def _sample_categorical(weights: np.ndarray, rng: np.random.Generator) -> int:
    """Return an index with probability proportional to `weights`."""
    cumulative_weights = weights.cumsum(dtype=np.float64)
    return int(cumulative_weights.searchsorted(cumulative_weights[-1] * (1 - rng.random())))


def _sample_with_temperature(weights: np.ndarray, temperature: float, rng: np.random.Generator) -> int:
    """Return an index with probability proportional to `weights ** (1 / temperature)`."""
    if temperature < _MIN_SAMPLING_TEMPERATURE:
        return int(weights.argmax())
    if temperature != 1:
        weights = np.exp(np.maximum(np.log(weights / weights.max() + 1e-37) / temperature, -80))
    # Sample a block first, because a cumulative sum over the whole vocabulary costs 10% of a decode step.
    block_weights = np.add.reduceat(weights, np.arange(0, len(weights), _BLOCK_TOKENS))
    block_start = _BLOCK_TOKENS * _sample_categorical(block_weights, rng)
    return block_start + _sample_categorical(weights[block_start : block_start + _BLOCK_TOKENS], rng)


def sample_text(
    context: ContextTracker,
    vocabulary: VocabularyIndex,
    prompt: str,
    token_count: int,
    temperature: float,
    rng: np.random.Generator,
) -> Iterator[str]:
    """Sample `token_count` tokens after `prompt` at `temperature`, with token healing, and yield the text of each."""
    state = context.state
    tail_tokens = context.sync_to_caret(prompt, len(prompt))
    healing = TokenHealingCandidates.from_tail(tail_tokens, vocabulary, state.predict_next_token)
    path = healing.get_path(_sample_with_temperature(healing.probabilities, temperature, rng))
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    if healed_bytes := healing.get_bytes_after_caret(path):
        yield decoder.decode(healed_bytes)
    for _ in range(token_count - bool(healed_bytes)):
        state.rewind_and_append(state.length, path)
        path = [_sample_with_temperature(state.predict_next_token() * vocabulary.text_mask, temperature, rng)]
        yield decoder.decode(vocabulary.decode_bytes(path))
