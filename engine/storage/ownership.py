"""Distinguishes the files that seqassist wrote in an output directory from the user's, which it never overwrites."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.atomic_write import PARTIAL_SUFFIX
from seqassist.engine.storage.model_directory import CONFIG_FILE, WEIGHTS_FILE, get_tokenizer_class, read_config_file

MARKER_FILE = ".seqassist-run"
LOCK_FILE = "lock"
GITIGNORE_FILE = ".gitignore"

_IGNORE_ALL = "*\n"
# The files that a run writes before its `run.json`. Unmarked runs named their temporary files `NAME.partial`.
_STARTUP_FILES = (
    "corpus.txt",
    "corpus.npz",
    "links.npz",
    "probes.json",
    "tokenizer.model",
    "tokenizer.json",
    "base.safetensors",
    "best.safetensors",
    "latest.safetensors",
)
_UNMARKED_PARTIAL_SUFFIX = ".partial"
_GRAPH_FILES = {"completion": ("advance.onnx", "step.onnx"), "translation": ("encode.onnx", "decode.onnx")}
_CHECKPOINT_METADATA_KEYS = {"steps", "minutes", "tokens", "validation_loss"}


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def is_claimable(run_directory: Path) -> bool:
    """Return whether `run_directory` carries the marker of a run, or holds at most an empty lock file."""
    if not run_directory.is_dir():
        return False
    if (run_directory / MARKER_FILE).is_file():
        return True
    return all(path.name == LOCK_FILE and _is_empty_file(path) for path in run_directory.iterdir())


def is_unmarked_startup(run_directory: Path) -> bool:
    """Return whether `run_directory` looks like a run from before the marker existed, killed before `run.json`."""
    gitignore = run_directory / GITIGNORE_FILE
    if not (
        _is_empty_file(run_directory / LOCK_FILE) and gitignore.is_file() and gitignore.read_bytes().strip() == b"*"
    ):
        return False
    names = {path.name.removesuffix(_UNMARKED_PARTIAL_SUFFIX) for path in run_directory.iterdir()}
    return names <= {LOCK_FILE, GITIGNORE_FILE, "logs", "run.json", *_STARTUP_FILES}


def claim_run_directory(run_directory: Path) -> None:
    """Mark `run_directory` as a run's, and hide its copy of the corpus from git and from later training."""
    (run_directory / MARKER_FILE).touch()
    if not os.path.lexists(run_directory / GITIGNORE_FILE):
        (run_directory / GITIGNORE_FILE).write_text(_IGNORE_ALL)


def release_run_directory(run_directory: Path) -> None:
    """Delete what a failed start wrote in `run_directory`, so that files put there later count as the user's."""
    for name in _STARTUP_FILES:
        (run_directory / name).unlink(missing_ok=True)
    # With logs or temporary files left, the next start needs the marker to accept the directory.
    if {path.name for path in run_directory.iterdir()} <= {LOCK_FILE, GITIGNORE_FILE, MARKER_FILE}:
        (run_directory / GITIGNORE_FILE).unlink(missing_ok=True)
        (run_directory / MARKER_FILE).unlink(missing_ok=True)


def _read_exported_config(path: Path, shape: dict[str, Any]) -> dict[str, Any] | None:
    """Return the JSON at `path` if a run exported it for a model of `shape`."""
    try:
        stored = json.loads(path.read_bytes())
        is_exported = stored["training"].keys() >= _CHECKPOINT_METADATA_KEYS and stored.get("shape", shape) == shape
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return None
    return stored if is_exported else None


def check_export_targets(output_directory: Path, run_file: Path) -> None:
    """Raise if exporting the run that `run_file` describes would replace a user's file in `output_directory`."""
    config, run = read_config_file(run_file)
    # The config is renamed last, so after a kill between renames its temporary file has the newer checksums.
    exported = {
        suffix: _read_exported_config(output_directory / (CONFIG_FILE + suffix), run["shape"])
        for suffix in ("", PARTIAL_SUFFIX, _UNMARKED_PARTIAL_SUFFIX)
    }
    tokenizer_file = get_tokenizer_class(config).file
    for name in (CONFIG_FILE, WEIGHTS_FILE, tokenizer_file, *_GRAPH_FILES[config.task]):
        path = output_directory / name
        if not os.path.lexists(path):
            continue
        if name == CONFIG_FILE:
            is_owned = exported[""] is not None
        else:
            checksums = [stored.get("crc32", {}).get(name) for stored in exported.values() if stored]
            is_owned = path.is_file() and zlib.crc32(path.read_bytes()) in checksums
        if not is_owned:
            raise SeqassistError(
                f"{path} was not written by this run, or has changed since: move it away, then run with --resume"
            )
