#!/usr/bin/env python3
"""Run the server and the command line on large and pathological inputs, under limits on memory and CPU time.

    PYTHONPATH=tests/support python benchmarks/input_limits.py TEXT_FILE [--only NAME]

TEXT_FILE is English prose. Linux only: it needs `prlimit` and /proc.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from lsp_client import Client, get_end_position
from timing import measure_milliseconds

SEQASSIST_COMMAND = ["prlimit", f"--data={1500 << 20}", "--cpu=60", sys.executable, "-m", "seqassist.cli"]
TYPED_TEXT = " For more informa"


class Document(NamedTuple):
    """The file name suffix and the text of a test case."""

    suffix: str
    text: str


def create_documents(prose: str) -> dict[str, Document]:
    """Return the test documents by case name. Those with ordinary text repeat `prose`."""

    def repeat_text(length: int, pattern: str = prose) -> str:
        return (pattern * (length // len(pattern) + 1))[:length]

    single_line = " ".join(prose.replace("`", "").split())
    return {
        "5 KB": Document(".md", repeat_text(5_000)),
        "50 KB": Document(".md", repeat_text(50_000)),
        "5 MB": Document(".md", repeat_text(5_000_000)),
        "20 MB, the limit": Document(".md", repeat_text(19_999_000)),
        "50 MB, refused": Document(".md", repeat_text(50_000_000)),
        "20 MB of Python": Document(".py", repeat_text(19_999_000, "# The server reads each file.\nvalue = f(1)\n")),
        "2 MB line": Document(".md", repeat_text(2_000_000, single_line)),
        "2 MB line of JavaScript": Document(".js", repeat_text(2_000_000, "f(/a/, 'b' /* c d */);")),
        "2 MB word": Document(".txt", repeat_text(2_000_000, "a")),
        "2 MB of labeled secrets": Document(".txt", repeat_text(2_000_000, "tokenは")),
        "5 MB of line ends": Document(".md", repeat_text(5_000_000, "\n")),
        "nested quotes and lists": Document(".md", "".join(f"{'> - ' * depth}Some words.\n" for depth in range(1000))),
        "nested brackets": Document(".md", repeat_text(200_000, "[*(<a `_") + repeat_text(200_000, "_`>)*]")),
        "unclosed fences": Document(".md", repeat_text(2_000_000, "> ```\n$$\n- ~~~\n")),
        "nested LaTeX": Document(".tex", repeat_text(200_000, "\\footnote{a $")),
        "binary": Document(".txt", random.Random(0).randbytes(2_000_000).decode("utf-8", "replace")),
    }


def report_document(
    name: str, path: Path, text: str, root: Path | None = None, indexing_wait_seconds: float = 0
) -> None:
    """Open `text` as `path` in a new server for the workspace `root`, type in its middle, and print the latencies."""
    with Client([*SEQASSIST_COMMAND, "serve"], root) as client:
        client.open(path.with_name("first.txt"), TYPED_TEXT)
        client.get_ghost_text(path.with_name("first.txt"), get_end_position(TYPED_TEXT))
        client.hover(path.with_name("first.txt"), get_end_position(TYPED_TEXT[:2]))
        time.sleep(indexing_wait_seconds)
        position = get_end_position(text[: len(text) // 2])

        def open_document() -> None:
            client.open(path, text)
            client.get_ghost_text(path, position)

        def type_character(character: str) -> None:
            client.insert(path, position, character)
            position["character"] += 1
            client.get_ghost_text(path, position)

        open_ms = measure_milliseconds(open_document)
        keystroke_ms = [measure_milliseconds(type_character, character) for character in TYPED_TEXT]
        hover_ms = measure_milliseconds(client.hover, path, position | {"character": position["character"] - 2})
        print(
            f"{name:30} open {open_ms:.0f} ms, keystroke {statistics.fmean(keystroke_ms):.0f} ms,",
            f"max {max(keystroke_ms):.0f} ms, hover {hover_ms:.0f} ms, {client.get_peak_megabytes():.0f} MB",
            *client.messages,
            flush=True,
        )


def create_large_workspace(root: Path, prose: str) -> None:
    """Fill `root` with ten times the file limit from `prose`, two symbolic links, a binary file and a 10 GB file."""
    for number in range(50_000):
        directory = root / f"project{number // 1000}" / f"part{number // 50 % 20}"
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{number}.md").write_text(prose[number % 999 :][:2400], encoding="utf-8")
    (root / "loop").symlink_to(root)
    (root / "out").symlink_to(root.parent)
    (root / "binary.txt").write_bytes(random.Random(0).randbytes(1_000_000))
    with (root / "huge.txt").open("wb") as file:
        file.truncate(10 << 30)


def report_command(name: str, arguments: list[str], text: str) -> None:
    """Run seqassist with `arguments` and `text` on stdin, and print its exit status and duration after `name`."""
    start_time = time.perf_counter()
    process = subprocess.run([*SEQASSIST_COMMAND, *arguments], input=text.encode(), capture_output=True)
    seconds = time.perf_counter() - start_time
    print(f"{name:30} exit {process.returncode} in {seconds:.1f} s {process.stderr.decode().strip()}")


def main() -> None:
    """Run the cases that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--only", default="", help="run only the cases whose names contain this")
    args = parser.parse_args()
    prose = args.text.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory) / "workspace"
        for name, (suffix, text) in create_documents(prose).items():
            if args.only in name:
                report_document(name, root / f"a{suffix}", text)
        if args.only in (name := "workspace of 50,000 files"):
            create_large_workspace(root, prose)
            report_document(name, root / "a.md", prose[:5000], root, indexing_wait_seconds=20)
        commands = {
            "translate a 2 MB sentence": (["translate"], "word " * 400_000),
            "translate 2 MB of brackets": (["translate"], '(["`a' * 400_000),
            "translate the longest": (["translate"], "word " * 800),
            "align past the limit": (["align"], "word " * 801 + "\t語"),
            "align too many tokens": (["align"], "a " * 2000 + "\t" + "𠮷" * 4000),
            "align the longest": (["align"], "a " * 1000 + "\t" + "𠮷" * 249),
            "heatmap past the limit": (["translate", "--heatmap", f"{directory}/a.svg"], "I am here. " * 101),
            "complete 100 KB": (["complete", "word " * 20_000], ""),
        }
        for name, (arguments, text) in commands.items():
            if args.only in name:
                report_command(name, arguments, text)


if __name__ == "__main__":
    main()
