#!/usr/bin/env python3
"""Time each feature through the command line, the Python API and LSP, on a small input and on a large one.

    PYTHONPATH=tests/support python benchmarks/interface_speed.py TEXT_FILE PAIRS.tsv

TEXT_FILE is English prose of 100 KB or more, and PAIRS.tsv has 200 pairs or more. Times are medians in milliseconds.
`server_speed.py` times start-up, keystrokes and hovers.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import psutil
from lsp_client import Client, get_end_position
from timing import measure_milliseconds

from seqassist.engine import Completer, Draft, Translator

SEQASSIST_COMMAND = [sys.executable, "-m", "seqassist.cli"]


def report_median(name: str, function: Callable[[], object], call_count: int = 3) -> None:
    """Print `name` and the median milliseconds of `call_count` calls of `function`."""
    median_ms = statistics.median(measure_milliseconds(function) for _ in range(call_count))
    print(f"{name:58} {median_ms:8.1f}", flush=True)


def time_commands(text: str, lines: list[str], directory: Path) -> None:
    """Time each command on `text` and the TSV `lines`, with temporary files in `directory`."""
    english = [line.split("\t")[0] for line in lines]
    (directory / "a.txt").write_text(text[:100_000], encoding="utf-8")
    for name, arguments, stdin_text in [
        ("--help", ["--help"], ""),
        ("models list", ["models", "list"], ""),
        ("complete, 20 characters", ["complete", text[500:520]], ""),
        ("complete, 100 KB", ["complete", text[:100_000]], ""),
        ("generate, 10 tokens", ["generate", "--tokens", "10"], ""),
        ("generate, 2,000 tokens", ["generate", "--tokens", "2000"], ""),
        ("translate, 1 sentence", ["translate"], english[0]),
        ("translate, 200 lines", ["translate", "--lines"], "\n".join(english)),
        ("align, 1 pair", ["align"], lines[0]),
        ("align, 200 pairs", ["align"], "\n".join(lines)),
        ("evaluate completion, 100 KB", ["evaluate", "completion", str(directory / "a.txt")], ""),
    ]:
        run_command = partial(
            subprocess.run,
            [*SEQASSIST_COMMAND, *arguments],
            input=stdin_text.encode(),
            stdout=subprocess.DEVNULL,
            check=True,
        )
        is_large = "00" in name
        report_median(f"CLI {name}", run_command, 1 if is_large else 3)


def time_api(text: str, lines: list[str]) -> None:
    """Time the Python API on `text` and the TSV `lines`."""
    report_median("API Completer()", Completer)
    report_median("API Translator()", Translator)
    completer = Completer()
    translator = Translator()
    pairs = [line.split("\t") for line in lines]

    def type_characters(draft: Draft, document: str, carets: Iterator[int]) -> None:
        for _ in range(100):
            draft.suggest(document[: next(carets)])

    for size, document in (("5 KB", text[:5_000]), ("5 MB", text[:100_000] * 50)):
        carets = count(len(document) - 400)
        report_median(
            f"API suggest, 100 keystrokes in {size}", partial(type_characters, completer.draft(), document, carets)
        )
    remaining_pairs = iter(pairs)
    report_median("API translate, 1 sentence", lambda: translator.translate(next(remaining_pairs)[0]), 21)
    report_median("API translate_all, 200 sentences", lambda: translator.translate_all([pair[0] for pair in pairs]), 1)
    report_median("API align, 1 pair", lambda: translator.align(*next(remaining_pairs)), 21)


def time_server(text: str, lines: list[str], directory: Path) -> None:
    """Time LSP requests on `text` and the TSV `lines`, as documents in `directory`."""
    completion_path = directory / "a.txt"
    translation_path = directory / "b.txt"
    english = [line.split("\t")[0] for line in lines]
    with Client([*SEQASSIST_COMMAND, "serve"]) as client:
        client.open(completion_path, text[:2000])
        client.open(translation_path, "\n\n".join(english))
        client.hover(translation_path, get_end_position("A"))
        carets = count(2000)
        line_numbers = count(2, 2)
        identifier = {"uri": translation_path.as_uri()}

        def type_character(method: str = "inlineCompletion") -> None:
            caret = next(carets)
            client.insert(completion_path, get_end_position(text[:caret]), text[caret])
            params = {
                "textDocument": {"uri": completion_path.as_uri()},
                "position": get_end_position(text[: caret + 1]),
            }
            client.request(f"textDocument/{method}", **params, context={"triggerKind": 2})

        def translate_paragraphs(paragraph_count: int) -> None:
            positions = [{"line": next(line_numbers), "character": 0} for _ in range(paragraph_count + 1)]
            client.request(
                "seqassist/translate", textDocument=identifier, range={"start": positions[0], "end": positions[-1]}
            )

        report_median("LSP completion list", lambda: type_character("completion"), 51)
        report_median("LSP translate, 1 paragraph", lambda: translate_paragraphs(1), 11)
        report_median("LSP translate, 100 paragraphs", lambda: translate_paragraphs(100), 1)
        for label, hover_count in (("alone", 0), ("behind 70 new hovers", 70)):
            client.open(completion_path, text[:3000])
            carets = count(3000)
            type_character()
            for _ in range(hover_count):
                client.send_request(
                    "textDocument/hover", textDocument=identifier, position={"line": next(line_numbers), "character": 1}
                )
            report_median(f"LSP 100 keystrokes, {label}", lambda: [type_character() for _ in range(100)], 1)
        client.hover(translation_path, get_end_position("A"))
        time.sleep(2)
        process = psutil.Process(client.process.pid)
        initial_cpu_seconds = sum(process.cpu_times()[:2])
        time.sleep(5)
        print(
            f"{'LSP CPU time in 5 idle seconds':58} {1000 * (sum(process.cpu_times()[:2]) - initial_cpu_seconds):8.1f}"
        )


def main() -> None:
    """Time the three interfaces on the files on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("pairs", type=Path)
    args = parser.parse_args()
    text = args.text.read_text(encoding="utf-8")
    lines = args.pairs.read_text(encoding="utf-8").split("\n")[:200]
    with tempfile.TemporaryDirectory() as directory:
        time_commands(text, lines, Path(directory))
        time_api(text, lines)
        time_server(text, lines, Path(directory))


if __name__ == "__main__":
    main()
