"""Reads documents for the completion model: prose files, `.jsonl`, and the comments of source files."""

import json
from collections.abc import Iterator
from pathlib import Path

from seqassist.engine.corpora.file_access import get_file_suffix, open_corpus_file, read_lines, strip_compression_suffix
from seqassist.engine.filesystem.directory_walk import PROSE_SUFFIXES, SOURCE_SUFFIXES
from seqassist.engine.text.decoding import BOM, NotTextError, check_text
from seqassist.engine.text.unicode import normalize_line_ends

DOCUMENT_SUFFIXES = (*PROSE_SUFFIXES, ".jsonl", *SOURCE_SUFFIXES)
DOCUMENT_CHUNK_CHARACTERS = 2_000_000  # A longer file is split at a line end into several documents.


def _read_json_lines(path: Path, encoding: str | None) -> Iterator[str]:
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                yield normalize_line_ends(json.loads(line)["text"])
            except ValueError, KeyError, TypeError, AttributeError:
                raise NotTextError(f'{path}, line {line_number}: expected {{"text": "..."}}') from None


def read_documents(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the documents at `path`, decoded as `encoding`: one per line for `.jsonl`, and otherwise the whole file."""
    if get_file_suffix(path) == ".jsonl":
        yield from _read_json_lines(path, encoding)
        return
    with open_corpus_file(path, encoding=encoding) as file:
        while text := (file.read(DOCUMENT_CHUNK_CHARACTERS) + file.readline(DOCUMENT_CHUNK_CHARACTERS)).removeprefix(
            BOM
        ):
            check_text(text, path, encoding)
            if get_file_suffix(path) in SOURCE_SUFFIXES:
                from seqassist.engine.prose.formats.source_file import extract_comments

                text = extract_comments(text, strip_compression_suffix(path.name))
            yield text
