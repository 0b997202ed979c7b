#!/usr/bin/env python3
"""Compare prediction quality after a long typing session with the quality after a context reset at the same offset.

    python long_context_quality.py TEXT_FILE [--model DIRECTORY]

The first 20,000 tokens of TEXT_FILE are typed word by word, and the next 4,000 are scored as they are typed. They are
also scored with a context reset every 100 tokens, and with one KV cache that is never reset.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from seqassist.engine import Completer
from seqassist.engine.completion.context_tracker import CONTEXT_RESET_TOKENS, ContextTracker
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, normalize_whitespace

PREFIX_TOKENS = 20_000
SCORED_TOKENS = 4_000
RESET_INTERVAL_TOKENS = 100


def score_while_typing(completer: Completer, tokens: list[int]) -> list[float]:
    """Return the probability of each of `tokens` after the prefix, with the context tracked as in the server."""
    tokenizer = completer.tokenizer
    context = ContextTracker(tokenizer, completer.create_state())
    text = ""
    probabilities = []
    word_starts = [index for index, token in enumerate(tokens) if tokenizer.token_bytes[token].startswith(b" ")]
    for start, end in pairwise(sorted({0, *word_starts, PREFIX_TOKENS, len(tokens)})):
        tail_tokens = context.sync_to_caret(text, len(text))
        for index in range(max(start, PREFIX_TOKENS), end):
            probabilities.append(context.state.predict_next_token([*tail_tokens, *tokens[start:index]])[tokens[index]])
        text += tokenizer.decode(tokens[start:end])
    return probabilities


def score_after_context(completer: Completer, context_tokens: list[int], scored_tokens: list[int]) -> np.ndarray:
    """Return the probability of each of `scored_tokens` in a new sequence that starts with `context_tokens`."""
    state = completer.create_state()
    state.rewind_and_append(0, [BOS_EOS_TOKEN_ID, *context_tokens])
    return state.score_tokens(scored_tokens)


def score_with_resets(completer: Completer, tokens: list[int]) -> np.ndarray:
    """Return the probability of each of `tokens` after the prefix, with a context reset at a fixed interval."""
    probabilities = []
    for start in range(PREFIX_TOKENS, len(tokens), RESET_INTERVAL_TOKENS):
        context_tokens = tokens[start - CONTEXT_RESET_TOKENS : start]
        scored_tokens = tokens[start : start + RESET_INTERVAL_TOKENS]
        probabilities.append(score_after_context(completer, context_tokens, scored_tokens))
    return np.concatenate(probabilities)


def main() -> None:
    """Print the bits per byte of each scoring method on the file that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text_file", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    completer = Completer(arguments.model)
    required_count = PREFIX_TOKENS + SCORED_TOKENS
    text = normalize_whitespace(arguments.text_file.read_text(encoding="utf-8"))
    tokens = completer.tokenizer.encode(text)[:required_count]
    if len(tokens) < required_count:
        parser.error(f"text_file must have at least {required_count:,} tokens, got {len(tokens):,}")
    probabilities_by_method = {
        "typed": score_while_typing(completer, tokens),
        "periodic reset": score_with_resets(completer, tokens),
        "no reset": score_after_context(completer, tokens[:PREFIX_TOKENS], tokens[PREFIX_TOKENS:]),
    }
    byte_count = len(completer.tokenizer.decode_bytes(tokens[PREFIX_TOKENS:]))
    for method, probabilities in probabilities_by_method.items():
        print(f"{method}: {-np.log2(probabilities).sum() / byte_count:.4f} bits per byte")


if __name__ == "__main__":
    main()
