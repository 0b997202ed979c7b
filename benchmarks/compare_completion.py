#!/usr/bin/env python3
"""The LSTM+Transformer experiment: train three architectures of the original size for equal steps, and compare them.

    pip install matplotlib
    python compare_completion.py WIKIPEDIA.jsonl WIKITEXT_TEST.txt OUTPUT_DIRECTORY [--steps 140] [--device cuda]

Prints a table, and draws OUTPUT_DIRECTORY/validation.png. Finished runs are reused.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from experiment_support import plot_validation_loss, run_training

from seqassist.engine import Completer
from seqassist.engine.evaluation import evaluate_completion, load_documents
from seqassist.engine.models.attention_mask import build_attention_bias
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID

WINDOW_TOKENS = 64
GENERATED_TOKENS = 1000
SHAPE = {"width": 512, "feed_forward": 1024, "heads": 8, "key_value_heads": 8, "window": WINDOW_TOKENS}
DEPTH_BY_ARCHITECTURE = {"lstm-transformer": {"blocks": 5}, "transformer": {"blocks": 6}, "lstm": {"lstm_layers": 3}}


def create_cached_generator(completer: Completer) -> Callable[[], None]:
    """Return a function that decodes greedily with the KV cache of `completer`."""

    def generate_tokens() -> None:
        state = completer.create_state()
        token = BOS_EOS_TOKEN_ID
        for _ in range(GENERATED_TOKENS):
            state.rewind_and_append(state.length, [token])
            token = int(state.predict_next_token().argmax())

    return generate_tokens


def create_uncached_generator(completer: Completer, thread_count: int, scores_all: bool) -> Callable[[], None]:
    """Return a function that decodes greedily with `completer`, recomputing the whole window for each token.

    With `scores_all`, it computes the logits of every position instead of only the last.
    """
    config = completer.config
    advance = completer.runtime.load_graph("advance", thread_count)
    state = np.zeros(config.get_state_shape(1), dtype=np.float32)
    empty_cache = np.zeros((0, 1, config.key_value_heads, config.width // config.heads), dtype=np.float32)
    past = [empty_cache] * 2 * config.blocks
    biases = [build_attention_bias(config, length, 0) for length in range(WINDOW_TOKENS + 1)]

    def generate_tokens() -> None:
        tokens = [BOS_EOS_TOKEN_ID]
        for _ in range(GENERATED_TOKENS):
            window = tokens[-WINDOW_TOKENS:]
            output_indices = np.arange(0 if scores_all else len(window) - 1, len(window))
            scores = advance(np.array([window]), state, biases[len(window)], output_indices, *past)[0]
            tokens.append(int(scores[-1].argmax()))

    return generate_tokens


def time_generation(completers: dict[str, Completer], thread_count: int, round_count: int) -> None:
    """Print the median decoding time over `round_count` rounds, for `completers` and an uncached Transformer."""
    generators = {f"{name}, cached": create_cached_generator(completer) for name, completer in completers.items()}
    for name, scores_all in (("the whole window", True), ("only the last token", False)):
        generate_tokens = create_uncached_generator(completers["transformer"], thread_count, scores_all)
        generators[f"transformer, recomputing, scoring {name}"] = generate_tokens
    seconds = {name: [] for name in generators}
    for _ in range(round_count):
        for name, generate_tokens in generators.items():
            start_time = time.perf_counter()
            generate_tokens()
            seconds[name].append(time.perf_counter() - start_time)
    medians = {name: statistics.median(samples) for name, samples in seconds.items()}
    for name, median in medians.items():
        saving = 1 - medians["lstm-transformer, cached"] / median
        print(f"{name:56} {median:6.2f} s for {GENERATED_TOKENS} tokens; lstm-transformer saves {saving:.1%}")


def main() -> None:
    """Train the architectures, plot their validation loss, and print their metrics and decoding times."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("corpus", "test", "output_directory"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=140)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=3, help="number of timing rounds")
    arguments = parser.parse_args()
    training_options = [
        arguments.corpus,
        "--steps",
        arguments.steps,
        "--threads",
        arguments.threads,
        "--device",
        arguments.device,
    ]
    directories = {
        name: run_training(
            arguments.output_directory / name,
            "completion",
            *training_options,
            "--arch",
            name,
            validate_every=40,
            **SHAPE,
            **depth,
        )
        for name, depth in DEPTH_BY_ARCHITECTURE.items()
    }
    plot_validation_loss(directories, arguments.output_directory / "validation.png")
    completers = {
        name: Completer(directory, arguments.threads, arguments.device) for name, directory in directories.items()
    }
    for name, completer in completers.items():
        metrics = evaluate_completion(completer, load_documents([arguments.test]))
        print(f"{name:18}", *(f"{metric} {value:.3f} " for metric, value in metrics.items()), flush=True)
    if arguments.rounds:
        time_generation(completers, arguments.threads, arguments.rounds)


if __name__ == "__main__":
    main()
