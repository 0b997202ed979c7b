#!/usr/bin/env python3
"""Measure the keystrokes saved with no retrieval, with document retrieval, and with workspace retrieval as well.

    python retrieval_ablation.py DOCUMENTS [--model DIRECTORY] [--plain]

It replays the same lines as typing_replay.py, through the engine and without a server. Retrieval includes the bundled
n-gram table, unless --plain is given.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import typing_replay

from seqassist.engine import Completer
from seqassist.engine.completion import Draft

LINES_PER_DOCUMENT = 3


class InProcessClient:
    """The client interface that the typing replay uses, for one document that is only appended to."""

    def __init__(self, draft: Draft) -> None:
        """Answer requests with `draft`."""
        self._draft = draft
        self._text = ""

    def open(self, path: Path, text: str) -> None:
        """Set the document to `text`. `path` is ignored."""
        self._text = text

    def insert(self, path: Path, position: dict, text: str) -> None:
        """Append `text` to the document. `position` must be its end."""
        self._text += text

    def get_ghost_text(self, path: Path, position: dict) -> str:
        """Return the suggestion at `position`, which must be the end of the document."""
        return self._draft.suggest(self._text)

    def get_peak_megabytes(self) -> float:
        """Return 0, because there is no server process to measure."""
        return 0


def main() -> None:
    """Print the results by language and retrieval scope for the documents that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("documents", type=Path, help="a directory with one subdirectory for each genre")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--plain", action="store_true")
    arguments = parser.parse_args()
    completer = Completer(arguments.model, phrases=not arguments.plain)
    for scope in ("none", "document", "workspace"):
        statistics_by_language = defaultdict(typing_replay.ReplayStatistics)
        for genre, path in typing_replay.find_documents(arguments.documents):
            completer.workspace.scan([path.parent.resolve()] if scope == "workspace" else [])
            completer.workspace.publish()
            text = path.read_text(encoding="utf-8")
            client = InProcessClient(completer.draft(str(path.resolve()), memory=scope != "none"))
            line_spans = typing_replay.select_lines(path, text, LINES_PER_DOCUMENT)
            language = "Japanese" if genre == "japanese" else "English"
            statistics_by_language[language].add(typing_replay.retype_lines(client, path, text, line_spans))
        for language, statistics in statistics_by_language.items():
            metrics = statistics.compute_metrics()
            print(f"{language}, retrieval {scope}: {metrics['saved %']:.1f}% saved, {metrics['useful %']:.1f}% useful")


if __name__ == "__main__":
    main()
