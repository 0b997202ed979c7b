"""Writes files so that an interruption leaves their previous content intact."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from seqassist.engine.errors import SeqassistError

PARTIAL_SUFFIX = ".seqassist-partial"  # Marks temporary files, and does not collide with a user's file.


def write_files_atomically(files: Mapping[Path, bytes]) -> None:
    """Write the content of each path in `files`.

    No file is replaced until all are written, so a kill or a full disk during writing leaves the old files intact.
    """
    temporary_paths = {path: path.with_name(path.name + PARTIAL_SUFFIX) for path in files}
    try:
        for path, content in files.items():
            with temporary_paths[path].open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        for temporary_path in temporary_paths.values():
            temporary_path.unlink(missing_ok=True)
        raise SeqassistError(f"{path} cannot be written: {error.strerror}") from None
    for path, temporary_path in temporary_paths.items():
        try:
            temporary_path.replace(path)
        except PermissionError as error:
            # Windows cannot replace a file that a process has open or mapped.
            raise SeqassistError(
                f"{path} cannot be replaced ({error.strerror}): it is read-only or open in another program. "
                "Stop any seqassist server that uses this model, then run the command again"
            ) from None


def write_file_atomically(path: Path, content: bytes) -> None:
    """Replace the file at `path` with `content`, or leave it intact if writing fails."""
    write_files_atomically({path: content})


def encode_json(value: object) -> bytes:
    """Return `value` as indented JSON with a final line feed."""
    return (json.dumps(value, indent=2) + "\n").encode()
