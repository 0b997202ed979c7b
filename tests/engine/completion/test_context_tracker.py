"""After any edits and caret moves, the KV cache must predict what one uncached forward pass predicts."""

import random

import numpy as np
import pytest

from seqassist.engine import Completer
from seqassist.engine.completion.context_tracker import CONTEXT_RESET_TOKENS, ContextTracker
from seqassist.engine.completion.kv_cache import MAX_TOKENS_BEFORE_RESET, PREFILL_CHUNK_TOKENS, KVCacheState
from seqassist.engine.models.config import TRAINING_SEQUENCE_LENGTH
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, normalize_whitespace

EDIT_ACTIONS = ["type", "type", "type", "paste", "paste", "delete", "short_move", "long_move", "replace_earlier"]


def compute_kl_divergence(expected, actual):
    """Return the KL divergence of the distribution `actual` from `expected`, in nats."""
    return float((expected * (np.log(expected + 1e-30) - np.log(actual + 1e-30))).sum())


def predict_without_cache(model, tokens):
    """Return the next-token probabilities of the torch `model` after `tokens`, evaluated as one chunk."""
    import torch

    hidden_states = model(torch.tensor([tokens]), len(tokens))
    return model.vocabulary.compute_logits(hidden_states[0, -1]).softmax(0).numpy()


def generate_edits(rng, text, prose, action_count):
    """Yield the text and the caret after each edit of `action_count` random actions on `text`."""
    caret = len(text) // 2
    for _ in range(action_count):
        action = rng.choice(EDIT_ACTIONS)
        if action in ("type", "paste"):
            new_text = prose(rng.random(), 1)[: rng.randrange(1, 12)] if action == "type" else prose(rng.random(), 12)
            new_text = new_text.replace("e", rng.choice(["e", "e", "\t", "\r\n"]), 1)
            for insertion in new_text if action == "type" else [new_text]:
                text = text[:caret] + insertion + text[caret:]
                caret += len(insertion)
                yield text, caret
            continue
        if action == "delete":
            start = max(0, caret - rng.choice([1, 1, 5, 200]))
            text = text[:start] + text[caret:]
            caret = start
        elif action == "short_move":
            caret = min(len(text), max(0, caret + rng.randrange(-600, 200)))
        elif action == "long_move":
            caret = rng.choice([0, len(text), rng.randrange(len(text)), rng.randrange(len(text))])
        else:
            offset = max(0, caret - rng.randrange(4000))
            text = text[:offset] + rng.choice("#\t\r") + text[offset + 1 :]
        yield text, caret


def measure_divergences(completer, model, prose, seed, action_count):
    """Apply `action_count` random actions, and return sampled KL divergences of `completer` from `model`."""
    rng = random.Random(seed)
    context = ContextTracker(completer.tokenizer, completer.create_state())
    divergences = []
    for text, caret in generate_edits(rng, prose(seed, 150), prose, action_count):
        tail_tokens = context.sync_to_caret(text, caret)
        expected_tokens = completer.tokenizer.encode(normalize_whitespace(text[context.start_offset : caret]))
        assert context.tokens == [BOS_EOS_TOKEN_ID, *expected_tokens]
        assert context.start_offset == 0 or len(context.tokens) >= CONTEXT_RESET_TOKENS // 4
        # Speculative tokens must not affect later predictions.
        speculative_tokens = [rng.randrange(300, 310) for _ in range(rng.randrange(3))]
        context.state.predict_next_token([*tail_tokens[:-1], *speculative_tokens])
        probabilities = context.state.predict_next_token(tail_tokens)
        if rng.random() < 0.12:
            divergences.append(compute_kl_divergence(predict_without_cache(model, context.tokens), probabilities))
    assert len(divergences) >= 5
    return divergences


@pytest.fixture(scope="module")
def fp32_completer():
    return Completer(device="torch-cpu")


@pytest.mark.parametrize("seed", [1, 2])
def test_fp32_cache_matches_uncached_pass(fp32_completer, prose, seed):
    assert max(measure_divergences(fp32_completer, fp32_completer.runtime.model, prose, seed, 40)) < 1e-5


@pytest.mark.parametrize("seed", [3, 4])
def test_int8_cache_approximates_uncached_fp32_pass(completer, load_torch_model, prose, seed):
    divergences = measure_divergences(completer, load_torch_model("completion"), prose, seed, 60)
    assert np.mean(divergences) < 0.005
    assert max(divergences) < 0.03


def test_cache_matches_uncached_pass_after_eviction_and_rewind(fp32_completer, prose):
    state = fp32_completer.create_state()
    tokens = fp32_completer.tokenizer.encode(prose(5, 130))
    assert len(tokens) > 7 * fp32_completer.config.window
    for start in range(0, len(tokens), 50):
        state.rewind_and_append(start, tokens[start : start + 50])
    keep_count = len(tokens) - 500
    assert state.can_rewind_to(keep_count) and not state.can_rewind_to(300)
    state.rewind_and_append(keep_count, [])
    expected = predict_without_cache(fp32_completer.runtime.model, tokens[:keep_count])
    assert compute_kl_divergence(expected, state.predict_next_token()) < 1e-5


@pytest.mark.parametrize("sentence_count", [40, 40_000])
def test_evaluated_token_count_is_independent_of_document_length(completer, prose, sentence_count):
    batch_sizes = []

    def open_counting_graph(name):
        graph = completer.runtime.load_graph(name, 1)
        return lambda tokens, *inputs: batch_sizes.append(tokens.size) or graph(tokens, *inputs)

    graphs = map(open_counting_graph, ("advance", "step"))
    context = ContextTracker(
        completer.tokenizer, KVCacheState(completer.config, *graphs, completer.runtime.allocate_array)
    )
    initial_text = prose(6, sentence_count)
    context.sync_to_caret(initial_text, len(initial_text))
    assert sum(batch_sizes) <= CONTEXT_RESET_TOKENS + 2

    batch_sizes.clear()
    typed_text = prose(7, 120)
    text = initial_text + typed_text
    max_context_length = 0
    for caret in range(len(initial_text), len(text) + 1):
        context.sync_to_caret(text, caret)
        max_context_length = max(max_context_length, len(context.tokens))
    typed_token_count = len(completer.tokenizer.encode(typed_text))
    assert typed_token_count > TRAINING_SEQUENCE_LENGTH > max_context_length
    max_reset_count = 1 + typed_token_count // (MAX_TOKENS_BEFORE_RESET - CONTEXT_RESET_TOKENS)
    assert sum(batch_sizes) < 1.05 * typed_token_count + max_reset_count * CONTEXT_RESET_TOKENS

    batch_sizes.clear()
    start_offset = context.start_offset
    context.sync_to_caret(text, len(text) - 400)
    assert context.start_offset == start_offset
    assert sum(batch_sizes) <= PREFILL_CHUNK_TOKENS
