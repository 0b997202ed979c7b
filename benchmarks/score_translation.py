#!/usr/bin/env python3
"""Score seqassist's translations and word alignments through its command line.

    pip install 'sacrebleu[ja]'
    PYTHONPATH=tests/support python benchmarks/score_translation.py quality PAIRS.tsv...
    PYTHONPATH=tests/support python benchmarks/score_translation.py alignment DIRECTORY

`quality` prints chrF, BLEU, preserved literals and speed. `alignment` prints the error rate against `jaen.gold`.
SEQASSIST names the program, if it is not `seqassist` on the PATH.
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

LITERAL_PATTERN = re.compile(r"`[^`]+`|https?://[^\s)>]*[^\s)>.,]")


class Link(NamedTuple):
    """An alignment of one Japanese token with one English token."""

    sentence_index: int
    japanese_index: int
    english_index: int


def run_seqassist(subcommand: str, lines: list[str], *options: str) -> list[dict]:
    """Run `subcommand` with `options` on the input `lines`, and return its JSON result for each."""
    command = [os.environ.get("SEQASSIST", "seqassist"), subcommand, "--lines", "--json", *options]
    process = subprocess.run(
        command, input="\n".join(lines) + "\n", stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    results = [json.loads(line) for line in process.stdout.split("\n") if line]
    if len(results) != len(lines):
        sys.exit(f"expected {len(lines)} output lines, got {len(results)}")
    return results


def quality(path: Path, *options: str) -> dict[str, float]:
    """Translate the pairs in the TSV file `path` with the command-line `options`, and return the metrics by name."""
    import sacrebleu

    pairs = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if line]
    english = [pair[0] for pair in pairs]
    japanese = [pair[1] for pair in pairs]
    start_time = time.perf_counter()
    results = run_seqassist("translate", english, *options)
    outputs = [result["translation"] for result in results]
    seconds = time.perf_counter() - start_time
    is_preserved = [
        literal in output
        for source, output in zip(english, outputs, strict=True)
        for literal in LITERAL_PATTERN.findall(source)
    ]

    def compute_subset_chrf(doubtful: bool) -> float:
        indices = [index for index, result in enumerate(results) if result["doubtful"] == doubtful]
        hypotheses = [outputs[index] for index in indices]
        references = [japanese[index] for index in indices]
        return sacrebleu.corpus_chrf(hypotheses, [references]).score if indices else float("nan")

    return {
        "chrF": sacrebleu.corpus_chrf(outputs, [japanese]).score,
        "BLEU": sacrebleu.corpus_bleu(outputs, [japanese], tokenize="ja-mecab").score,
        "code and URLs kept %": 100 * sum(is_preserved) / len(is_preserved) if is_preserved else 100,
        "doubtful %": 100 * sum(result["doubtful"] for result in results) / len(results),
        "chrF of doubtful": compute_subset_chrf(doubtful=True),
        "chrF of the rest": compute_subset_chrf(doubtful=False),
        "ms per sentence": 1000 * seconds / len(pairs),
    }


def find_overlapping_tokens(tokens: list[str], separator: str, span: list[int]) -> list[int]:
    """Return the indices of the `tokens` that overlap `span`, a character range of the tokens joined by `separator`."""
    indices = []
    start = 0
    for index, token in enumerate(tokens):
        if start < span[1] and span[0] < start + len(token):
            indices.append(index)
        start += len(token) + len(separator)
    return indices


def read_links(path: Path, index_base: int) -> set[Link]:
    """Read the `JAPANESE-ENGLISH` index pairs in `path`, whose tokens are numbered from `index_base`."""
    return {
        Link(sentence_index, int(japanese_index) - index_base, int(english_index) - index_base)
        for sentence_index, line in enumerate(path.read_text().splitlines())
        for japanese_index, english_index in re.findall(r"(\d+)-(\d+)", line)
    }


def compute_alignment_error_rate(predicted: set[Link], gold: set[Link]) -> float:
    """Return the AER of `predicted` in percent. All `gold` links are sure links, so it equals 1 - F1."""
    return 100 * (1 - 2 * len(predicted & gold) / (len(predicted) + len(gold)))


def alignment(directory: Path, *options: str) -> dict[str, float]:
    """Align the sentence pairs in `directory` with `options`, and return the AER of seqassist and of awesome-align."""
    lines = (directory / "jaen.src-tgt").read_text(encoding="utf-8").splitlines()
    pairs = [[side.split() for side in line.split(" ||| ")] for line in lines]
    results = run_seqassist(
        "align", [f"{' '.join(english)}\t{''.join(japanese)}" for japanese, english in pairs], *options
    )
    predicted = {
        Link(sentence_index, japanese_index, english_index)
        for sentence_index, ((japanese, english), result) in enumerate(zip(pairs, results, strict=True))
        for link in result["alignment"]
        for japanese_index in find_overlapping_tokens(japanese, "", link["target"])
        for english_index in find_overlapping_tokens(english, " ", link["source"])
    }
    gold = read_links(directory / "jaen.gold", index_base=1)
    return {
        "AER": compute_alignment_error_rate(predicted, gold),
        "awesome-align's AER": compute_alignment_error_rate(
            read_links(directory / "jaen.awesome-align.out", index_base=0), gold
        ),
    }


def main() -> None:
    """Print the metrics for each path on the command line."""
    if len(sys.argv) < 3 or sys.argv[1] not in ("quality", "alignment"):
        sys.exit(__doc__)
    for name in sys.argv[2:]:
        metrics = (quality if sys.argv[1] == "quality" else alignment)(Path(name))
        print(f"{Path(name).name}:", ", ".join(f"{label} {value:.1f}" for label, value in metrics.items()))


if __name__ == "__main__":
    main()
