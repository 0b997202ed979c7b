#!/usr/bin/env python3
"""Time the completion model and llama.cpp at the same parameter and thread counts.

    CMAKE_ARGS=-DGGML_NATIVE=ON pip install llama-cpp-python gguf
    PYTHONPATH=tests/support python benchmarks/model_speed.py TEXT_FILE [--model DIR] [--rounds 15]

Each engine prefills the first 512 tokens of the file, then decodes 128 more one at a time. The engines alternate, so
other load on the machine affects both. Prebuilt llama.cpp wheels are several times slower than a native build.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import llama_cpp
from make_gguf import write_random_model
from safetensors.numpy import load_file

from seqassist.engine import Completer
from seqassist.engine.storage.model_directory import WEIGHTS_FILE, ModelDirectory

PREFILL_TOKENS = 512
DECODE_TOKENS = 128
COOLDOWN_SECONDS = 0.25  # Lets the other engine's threads stop spinning.


class Throughput(NamedTuple):
    """Tokens per second in each phase of inference."""

    prefill: float
    decode: float


def write_baseline_model(directory: ModelDirectory, path: Path) -> None:
    """Write to `path` a Llama model with the width, depth, vocabulary and parameter count of that in `directory`."""
    config = directory.config
    tensors = load_file(directory.path / WEIGHTS_FILE)
    parameter_count = sum(tensor.size for name, tensor in tensors.items() if not name.endswith("_scale"))
    print(f"seqassist: {parameter_count / 1e6:.1f}M parameters")
    block_parameter_count = (parameter_count - config.vocabulary * config.width) / config.blocks
    ffn_width = 32 * round((block_parameter_count - 4 * config.width**2) / (3 * config.width) / 32)
    write_random_model(path, config.width, config.blocks, ffn_width, config.vocabulary)


def measure_throughput(
    reset_state: Callable[[], object], append_tokens: Callable[[list[int]], object], tokens: list[int]
) -> Throughput:
    """Call `reset_state`, then time `append_tokens` on a prefix of `tokens` and on each following token."""
    time.sleep(COOLDOWN_SECONDS)
    reset_state()
    prefill_start = time.perf_counter()
    append_tokens(tokens[:PREFILL_TOKENS])
    decode_start = time.perf_counter()
    for token in tokens[PREFILL_TOKENS : PREFILL_TOKENS + DECODE_TOKENS]:
        append_tokens([token])
    decode_seconds = time.perf_counter() - decode_start
    return Throughput(PREFILL_TOKENS / (decode_start - prefill_start), DECODE_TOKENS / decode_seconds)


def compare_engines(directory: ModelDirectory, baseline_path: Path, text: str, threads: int, round_count: int) -> None:
    """Print the median throughput on `text` of the model in `directory` and of the GGUF file `baseline_path`."""
    completer = Completer(directory.path, threads)
    tokens = completer.tokenizer.encode(text)
    if len(tokens) < PREFILL_TOKENS + DECODE_TOKENS:
        raise SystemExit(f"the file has {len(tokens)} tokens, but {PREFILL_TOKENS + DECODE_TOKENS} are required")
    state = completer.create_state()
    llama = llama_cpp.Llama(str(baseline_path), n_ctx=1024, n_threads=threads, n_threads_batch=threads, verbose=False)
    results = []
    baseline_results = []
    for _ in range(round_count):
        results.append(measure_throughput(state.reset, lambda new: state.rewind_and_append(state.length, new), tokens))
        baseline_results.append(measure_throughput(llama.reset, llama.eval, tokens))
    for phase in Throughput._fields:
        rate = statistics.median(getattr(result, phase) for result in results)
        baseline_rate = statistics.median(getattr(result, phase) for result in baseline_results)
        print(
            f"{threads} threads, {phase:7} {rate:6.0f} tokens/s,",
            f"llama.cpp {baseline_rate:6.0f}: {rate / baseline_rate:.2f}x",
        )


def main() -> None:
    """Compare the engines with 1 and 2 threads."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    directory = ModelDirectory.open_for_task("completion", args.model)
    with tempfile.TemporaryDirectory() as temporary_directory:
        baseline_path = Path(temporary_directory) / "same-size.gguf"
        write_baseline_model(directory, baseline_path)
        for threads in (1, 2):
            compare_engines(directory, baseline_path, args.text.read_text(encoding="utf-8"), threads, args.rounds)


if __name__ == "__main__":
    main()
