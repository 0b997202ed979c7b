#!/usr/bin/env python3
"""Time a keystroke in the middle of 5 KB and of 5 MB of each document format, through the real server.

    PYTHONPATH=tests/support python benchmarks/format_speed.py TEXT_FILE -- seqassist serve --stdio

TEXT_FILE is English prose of 6 KB or more. Its start is repeated to make the documents, and its end is typed.
"""

import argparse
import re
import statistics
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from lsp_client import Client, get_end_position

TYPED_CHARACTERS = 200
SIZES_BYTES = (5_000, 5_000_000)


class FormatSample(NamedTuple):
    """A `block_template` that is repeated around the caret, and the text before and after the caret."""

    block_template: str
    prefix: str = ""
    suffix: str = "\n\n"


SAMPLES = {
    "a.txt": FormatSample("{}.\n\n"),
    "a.md": FormatSample("{}.\n\n```\nx = 1\n```\n\n"),
    "a.mdx": FormatSample("<Tab>\n\n{}.\n\n</Tab>\n\n"),
    "a.rst": FormatSample("{}::\n\n    x = 1\n\n"),
    "a.tex": FormatSample("{}.\n\\begin{{verbatim}}\nx\n\\end{{verbatim}}\n\n"),
    "a.adoc": FormatSample("{}.\n\n----\nx = 1\n----\n\n"),
    "a.org": FormatSample("{}.\n#+begin_src sh\nls\n#+end_src\n\n"),
    "a.typ": FormatSample("{}.\n#let x = 1\n\n"),
    "a.html": FormatSample("<p>{}.</p>\n", "<p>", "</p>\n"),
    "a.eml": FormatSample("{}.\n\n> Quoted.\n\n"),
    "a.py": FormatSample("# {}\nvalue = 1\n", "# ", "\n"),
    "a.tsx": FormatSample("// {}\nrun(1);\n", "// ", "\n"),
}


def time_format(command: list[str], name: str, lines: list[str], typed_text: str) -> list[float]:
    """Return the mean milliseconds of a keystroke of `typed_text` for each size of the document `name` of `lines`.

    Each size has its own server, started with `command`. They take turns, so that load affects both alike.
    """
    sample = SAMPLES[name]
    block = "".join(map(sample.block_template.format, lines))
    path = Path("/benchmark", name).absolute()
    with ExitStack() as stack:
        positions = {}
        for size in SIZES_BYTES:
            client = stack.enter_context(Client(command, options={"hover": False}))
            half = block * max(1, size // 2 // len(block))
            client.open(path, half + sample.prefix + sample.suffix + half)
            positions[client] = get_end_position(half + sample.prefix)
            client.get_ghost_text(path, positions[client])
        time.sleep(1)  # for the background indexer
        durations: dict[Client, list[float]] = {client: [] for client in positions}
        for character in typed_text:
            for client, position in positions.items():
                start = time.perf_counter()
                client.insert(path, position, character)
                position["character"] += 1
                client.get_ghost_text(path, position)
                durations[client].append(1000 * (time.perf_counter() - start))
    return [statistics.fmean(values) for values in durations.values()]


def main() -> None:
    """Print one row for each format."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("command", nargs="+", help="the server, after --")
    arguments = parser.parse_args()
    words = re.findall("[A-Za-z]+", arguments.text.read_text(encoding="utf-8"))
    lines = [" ".join(words[start : start + 12]) for start in range(0, 300, 12)]
    for name in SAMPLES:
        small, large = time_format(arguments.command, name, lines, " ".join(words)[-TYPED_CHARACTERS:].strip())
        print(f"{name:8} {small:6.2f} ms {large:6.2f} ms {large / small:5.2f}x", flush=True)


if __name__ == "__main__":
    main()
