"""Plans, reads and writes the translation of a file or of a directory tree. No input is ever overwritten."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.atomic_write import write_file_atomically
from seqassist.engine.filesystem.directory_walk import walk_directory
from seqassist.engine.prose import DOCUMENT_FORMATS, detect_file_format
from seqassist.engine.text.decoding import BOM, decode_text
from seqassist.engine.text.secret_paths import is_secret_file

MAX_INPUT_BYTES = 10_000_000

_ENCODED_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True)
class FileTask:
    """A file to translate as `language`. An `output_path` of None means standard output."""

    input_path: Path
    language: str
    output_path: Path | None


@dataclass
class DirectoryPlan:
    """The `tasks` for a directory tree, the counts of its skipped files, and the `errors` of its traversal."""

    tasks: list[FileTask] = field(default_factory=list)
    unknown_format_count: int = 0
    secret_name_count: int = 0
    errors: list[str] = field(default_factory=list)


def read_document(stream: BinaryIO, name: object, encoding: str | None) -> str:
    """Return `stream` decoded as `encoding`, with its BOM and line ends. Errors call the stream `name`."""
    content = stream.read(MAX_INPUT_BYTES + 1)
    if len(content) > MAX_INPUT_BYTES:
        raise SeqassistError(f"{name} is larger than the limit of {MAX_INPUT_BYTES:,} bytes: split it")
    return (BOM if content.startswith(_ENCODED_BOMS) else "") + decode_text(content, name, encoding)


def write_document(path: Path, text: str, *, force: bool) -> None:
    """Write `text` to `path` atomically as UTF-8, creating its directories. Only `force` replaces an existing file."""
    _validate_absent([path], force=force)  # It can have appeared during the translation.
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    write_file_atomically(target, text.encode())


def plan_file(input_path: Path, output_path: Path | None, language: str | None, *, force: bool) -> FileTask:
    """Return the task that translates `input_path` into `output_path`. Without `language`, the file name decides.

    Raise `SeqassistError` for an unknown format, and for an output that is the input, or exists without `force`.
    """
    if not input_path.exists():
        raise SeqassistError(f"--input {input_path} does not exist")
    language = language or detect_file_format(input_path.name)
    if not language:
        raise SeqassistError(
            f"the format of {input_path} is unknown: give --format with one of {', '.join(DOCUMENT_FORMATS)}, "
            "or a programming language"
        )
    if output_path:
        _validate_outputs([input_path], [output_path], force=force)
    return FileTask(input_path, language, output_path)


def plan_directory(input_directory: Path, output_directory: Path, *, force: bool) -> DirectoryPlan:
    """Return the plan that mirrors the files of known formats under `input_directory` in `output_directory`.

    Raise `SeqassistError` if there is none, and for an output that is among the inputs, or exists without `force`.
    """
    input_root = input_directory.resolve()
    output_root = output_directory.resolve()
    if output_root.exists() and output_root.samefile(input_root):
        raise SeqassistError(f"--output {output_directory} is the input directory: give another path")
    is_output_nested = output_root.is_relative_to(input_root)
    plan = DirectoryPlan()

    def count_secret_name(name: str) -> bool:
        plan.secret_name_count += is_secret_file(name)
        return True

    entries = walk_directory(input_root, count_secret_name, warn=plan.errors.append)
    for path in sorted(entry.path for entry in entries if entry):
        if is_output_nested and path.is_relative_to(output_root):
            continue
        if not (language := detect_file_format(path.name)):
            plan.unknown_format_count += 1
            continue
        relative_path = path.relative_to(input_root)
        output_path = output_directory / relative_path
        resolved_output = output_path.resolve()
        is_in_nested_output = is_output_nested and resolved_output.is_relative_to(output_root)
        if resolved_output.is_relative_to(input_root) and not is_in_nested_output:
            raise SeqassistError(f"the output {output_path} is among the input files: give another --output")
        plan.tasks.append(FileTask(input_directory / relative_path, language, output_path))
    if not plan.tasks:
        reason = f"{input_directory} has no file of a known format that is not hidden or ignored"
        raise SeqassistError("; ".join([reason, *plan.errors]))
    output_paths = [task.output_path for task in plan.tasks if task.output_path]
    _validate_outputs([task.input_path for task in plan.tasks], output_paths, force=force)
    return plan


def _get_file_identity(path: Path) -> tuple[int, int]:
    """Return a key that is equal for all names of the file at `path`, including hard and symbolic links."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _validate_outputs(input_paths: Sequence[Path], output_paths: Sequence[Path], *, force: bool) -> None:
    input_identities = set(map(_get_file_identity, input_paths))
    for path in output_paths:
        target = path.resolve()  # `missing/../a.md` names a file as soon as its directories are created.
        if target.exists() and _get_file_identity(target) in input_identities:
            raise SeqassistError(f"the output {path} is an input file, which is never overwritten: give another path")
        # An atomic write would replace the link or the device itself.
        if path.is_symlink() or (target.exists() and not target.is_file()):
            raise SeqassistError(f"the output {path} is a directory, link or device, but must be a regular file")
        ancestor = next(parent for parent in target.parents if os.path.lexists(parent))
        if not (ancestor.is_dir() and os.access(ancestor, os.W_OK)):
            raise SeqassistError(f"the output {path} cannot be written: {ancestor} is not a writable directory")
    _validate_absent(output_paths, force=force)


def _validate_absent(output_paths: Sequence[Path], *, force: bool) -> None:
    if not force and (existing_paths := [path for path in output_paths if path.resolve().exists()]):
        others = f" (and {len(existing_paths) - 1} more)" if len(existing_paths) > 1 else ""
        raise SeqassistError(f"the output {existing_paths[0]}{others} already exists: give --force to overwrite")
