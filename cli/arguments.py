"""Callbacks that prepare command-line arguments. Only paths are ever expanded, and only on Windows."""

import glob
import os
from pathlib import Path

import typer

from seqassist.engine.text import check_encoding

IS_WINDOWS = os.name == "nt"  # Windows shells leave `~`, `*` and `?` to the program


def _find_matches(path: Path) -> list[Path]:
    """Return the matches of the wildcards in `path`, or else `path`. Brackets are literal, as in Windows names."""
    if not IS_WINDOWS or os.path.lexists(path):
        return [path]
    name = os.path.expanduser(path)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    matches = glob.glob(name.replace("[", "[[]"), recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return [Path(match) for match in sorted(matches) or [name]]


def expand_paths(paths: list[Path] | None) -> list[Path]:
    """Return `paths` with `~` and wildcards expanded on Windows."""
    return [match for path in paths or [] for match in _find_matches(path)]


def expand_path(path: Path | None) -> Path | None:
    """Return `path` with `~` and wildcards expanded on Windows. Several matches are an error."""
    if path is None:
        return None
    matches = _find_matches(path)
    if len(matches) > 1:
        raise typer.BadParameter(f"{path} matches {len(matches)} paths, but one is expected")
    return matches[0]


def decode_argument(text: str | None) -> str | None:
    """Return `text` with the bytes that the locale could not decode read as UTF-8."""
    try:
        return text and text.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise typer.BadParameter("it is not UTF-8 text. --encoding applies to standard input and files") from None


def validate_encoding(encoding: str | None) -> str | None:
    """Return `encoding`, after checking that it is None or a known text encoding."""
    if encoding is not None:
        check_encoding(encoding)
    return encoding
