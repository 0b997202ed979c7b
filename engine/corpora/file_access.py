"""Finds and opens the files of a corpus, compressed or not, with the exclusion rules of the workspace index."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.directory_walk import get_suffix, walk_directory
from seqassist.engine.text.decoding import BOM, DEFAULT_ENCODING, check_text, create_decoding_error
from seqassist.engine.text.secret_paths import is_secret_file

_OPENER_BY_SUFFIX: dict[str, Callable[..., IO[Any]]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}


def strip_compression_suffix(name: str) -> str:
    """Return the file `name` without its `.xz`, `.gz` or `.bz2` suffix, if it has one."""
    return name.rpartition(".")[0] if get_suffix(name) in _OPENER_BY_SUFFIX else name


def get_file_suffix(path: Path) -> str:
    """Return the suffix that gives the format of `path`, such as `.tsv` for `pairs.tsv.gz`."""
    return get_suffix(strip_compression_suffix(path.name))


def _print_skipped_directory(reason: str) -> None:
    print(f"Skipping a directory: {reason}", file=sys.stderr)


def find_files(paths: Iterable[Path], suffixes: Collection[str]) -> list[Path]:
    """Return the files in `paths`, and those with one of `suffixes` under its directories, without duplicates."""

    def is_corpus_file(name: str) -> bool:
        uncompressed_name = strip_compression_suffix(name)
        return get_suffix(uncompressed_name) in suffixes and not is_secret_file(uncompressed_name)

    files = []
    for path in paths:
        if not path.exists():
            raise SeqassistError(f"{path} does not exist")
        if not path.is_dir() and is_secret_file(strip_compression_suffix(path.name)):
            raise SeqassistError(f"{path} has the name of a credentials file, and is never read")
        entries = walk_directory(path.resolve(), is_corpus_file, warn=_print_skipped_directory)
        found_files = sorted(file.path for file in entries if file) if path.is_dir() else [path]
        if not found_files:
            file_types = ", ".join(list(suffixes)[:4]) + " or other text" * (len(suffixes) > 4)
            raise SeqassistError(f"{path} holds no {file_types} file that is not hidden or ignored")
        files += found_files
    return list({file.resolve(): file for file in files}.values())


@contextmanager
def open_corpus_file(path: Path, mode: str = "rt", encoding: str | None = None) -> Iterator[IO[Any]]:
    """Open `path` in `mode`, decompressed. Text is decoded as `encoding`, by default UTF-8, with LF line ends."""
    try:
        opener = _OPENER_BY_SUFFIX.get(path.suffix.lower(), open)
        with opener(path, mode, encoding=(encoding or DEFAULT_ENCODING) if mode == "rt" else None) as file:
            yield file
    except UnicodeError:
        raise create_decoding_error(path, encoding) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise SeqassistError(f"{path} cannot be read: {error}") from None


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Yield the lines of `path`, decoded as `encoding`. BOMs are removed from every line of concatenated files."""
    with open_corpus_file(path, encoding=encoding) as file:
        for line in file:
            check_text(line, path, encoding)
            yield line.removeprefix(BOM)
