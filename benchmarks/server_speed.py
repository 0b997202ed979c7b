#!/usr/bin/env python3
"""Measure a server's start-up time, keystroke latency in small and large documents, hover latency and peak memory.

    PYTHONPATH=tests/support python benchmarks/server_speed.py TEXT_FILE PAIRS.tsv -- seqassist serve --stdio

TEXT_FILE is English prose of 6 KB or more. It is repeated to make the documents and a workspace of 5,000 files.
Hovers are timed on the sentences of PAIRS.tsv that have about 20 words. It reads /proc, so it runs only on Linux.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from lsp_client import Client, get_end_position
from timing import measure_milliseconds

TYPED_CHARACTERS = 600
INDEXING_WAIT_SECONDS = 20


def report_startup(command: list[str], path: Path) -> None:
    """Print the time from starting `command` to its first suggestion in the document `path`, and its peak memory."""
    seconds = []
    for _ in range(7):
        start_time = time.perf_counter()
        with Client(command) as client:
            client.open(path, "For more informa")
            assert client.get_ghost_text(path, get_end_position("For more informa"))
            seconds.append(time.perf_counter() - start_time)
            assert client.hover(path, get_end_position("For m"))
            peak_megabytes = client.get_peak_megabytes()
    print(f"start to first suggestion: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    print(f"peak with both models: {peak_megabytes:.0f} MB")


def measure_typing(client: Client, path: Path, padding: str, line_prefix: str, typed_text: str) -> str:
    """Type `typed_text` after `line_prefix`, between two copies of `padding`. Return a summary of the latencies."""
    client.open(path, f"{padding}{line_prefix}\n{padding}")
    position = get_end_position(padding + line_prefix)
    first_request_ms = measure_milliseconds(client.get_ghost_text, path, position)
    time.sleep(1)

    def type_character(character: str) -> None:
        client.insert(path, position, character)
        position["character"] += 1
        client.get_ghost_text(path, position)

    keystroke_ms = [measure_milliseconds(type_character, character) for character in typed_text]
    client.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})
    mean_ms = statistics.fmean(keystroke_ms)
    p99_ms = statistics.quantiles(keystroke_ms, n=100)[98]
    return f"open and first request {first_request_ms:.0f} ms, keystroke {mean_ms:.2f} ms, p99 {p99_ms:.1f} ms"


def report_hovers(client: Client, path: Path, sentences: list[str]) -> None:
    """Print the median latency of the first and second hover on up to 100 of `sentences` that have about 20 words."""
    first_ms = []
    second_ms = []
    for sentence in [sentence for sentence in sentences if 19 <= len(sentence.split()) <= 21][:100]:
        client.open(path, sentence)
        first_ms.append(measure_milliseconds(client.hover, path, get_end_position(sentence[:1])))
        second_ms.append(measure_milliseconds(client.hover, path, get_end_position(sentence[:-3])))
    print(
        f"first hover on a 20-word sentence: {statistics.median(first_ms):.1f} ms; "
        f"the next word: {statistics.median(second_ms):.1f} ms"
    )


def report_typing(client: Client, root: Path, filler_lines: list[str], typed_text: str) -> None:
    """Print the latency of typing `typed_text` in Markdown and Python documents that repeat `filler_lines`."""
    for name, line_prefix, template in (("a.md", "", "{}\n\n"), ("a.py", "# ", "# {}\nvalue = 1\n")):
        block = "".join(map(template.format, filler_lines))
        for byte_count in (5_000, 5_000_000):
            padding = block * max(1, byte_count // 2 // len(block))
            summary = measure_typing(client, root / name, padding, line_prefix, typed_text)
            print(f"{name}, {byte_count:,} bytes: {summary}")


def report_full_workspace(command: list[str], root: Path, filler_lines: list[str], typed_text: str) -> None:
    """Fill `root` with 5,000 files of `filler_lines`. Print the latency of typing `typed_text`, and peak memory."""
    files = [root / f"{number}.md" for number in range(5000)]
    for number, file in enumerate(files):
        rotation = number % len(filler_lines)
        file.write_text("\n".join(filler_lines[rotation:] + filler_lines[:rotation]))
    with Client(command, root) as client:
        for file in files[:100]:
            client.open(file, typed_text)
            client.get_ghost_text(file, get_end_position(typed_text))
        client.hover(files[0], get_end_position(typed_text[:1]))
        time.sleep(INDEXING_WAIT_SECONDS)
        padding = "\n".join(filler_lines) + "\n"
        print("in a full workspace:", measure_typing(client, root / "a.md", padding, "", typed_text))
        print(f"peak with 100 open documents and 5,000 files: {client.get_peak_megabytes():.0f} MB")


def main() -> None:
    """Print every measurement for the server on the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("command", nargs="+", help="the server command, after --")
    args = parser.parse_args()
    words = args.text.read_text(encoding="utf-8").encode("ascii", "ignore").decode().replace("`", "").split()
    typed_text = " ".join(words)[-TYPED_CHARACTERS:]
    filler_lines = [" ".join(words[start : start + 12]) for start in range(0, 420, 12)]
    sentences = [line.split("\t")[0] for line in args.pairs.read_text(encoding="utf-8").split("\n")]
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        report_startup(args.command, root / "a.md")
        with Client(args.command) as client:
            report_hovers(client, root / "a.txt", sentences)
            report_typing(client, root, filler_lines, typed_text)
        report_full_workspace(args.command, root, filler_lines, typed_text)


if __name__ == "__main__":
    main()
