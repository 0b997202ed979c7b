"""The model directory format: `config.json`, a tokenizer, `weights.safetensors` and the ONNX graphs that read it."""

import json
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.asset_paths import ASSETS_DIRECTORY
from seqassist.engine.models.config import CONFIG_BY_ARCHITECTURE, Config
from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.tokenizers.huggingface_tokenizer import HuggingFaceTokenizer
from seqassist.engine.tokenizers.sentencepiece_tokenizer import SentencePieceTokenizer

FORMAT_VERSION = 1
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"
_CHECKSUM_CHUNK_BYTES = 1 << 20


def get_tokenizer_class(config: Config) -> type[HuggingFaceTokenizer | SentencePieceTokenizer]:
    """Return the class of the tokenizer that is stored with a model of `config`."""
    return HuggingFaceTokenizer if config.uses_huggingface_tokenizer else SentencePieceTokenizer


def serialize_config(config: Config) -> dict[str, Any]:
    """Return the entries of `config.json` that describe `config`."""
    return {
        "format_version": FORMAT_VERSION,
        "task": config.task,
        "architecture": config.architecture,
        "shape": asdict(config),
    }


def read_config_file(file: Path) -> tuple[Config, dict[str, Any]]:
    """Parse `file`, a `config.json` or `run.json`. Return its model config and its whole JSON object."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise SeqassistError(
                f"{file.parent} has format version {stored['format_version']}, but this seqassist reads "
                f"up to {FORMAT_VERSION}: upgrade seqassist"
            )
        return CONFIG_BY_ARCHITECTURE[stored["architecture"]](**stored["shape"]), stored
    except OSError as error:
        raise SeqassistError(f"{file} cannot be read: {error.strerror}") from None
    except ValueError, KeyError, TypeError, ZeroDivisionError:
        raise SeqassistError(f"{file} is damaged, or is not from seqassist") from None


@dataclass(frozen=True)
class ModelDirectory:
    """The path and parsed `config.json` of a stored model."""

    path: Path
    config: Config
    calibration: Sequence[float] = ()  # The coefficients of a translator's confidence.
    checksums: Mapping[str, int] = field(default_factory=dict)  # CRC-32 by file name.

    @classmethod
    def open(cls, path: Path | str) -> ModelDirectory:
        """Read the config of the model directory at `path`, in which `~` is expanded."""
        path = Path(os.path.expanduser(path))  # noqa: PTH111 (unlike `Path` methods, these three never raise)
        if not os.path.isfile(path / CONFIG_FILE):  # noqa: PTH113
            reason = f"it has no {CONFIG_FILE} that can be read" if os.path.exists(path) else "it does not exist"  # noqa: PTH110
            raise SeqassistError(f"{path} is not a model directory: {reason}")
        config, stored = read_config_file(path / CONFIG_FILE)
        return cls(path, config, stored.get("calibration", ()), stored.get("crc32", {}))

    @classmethod
    def open_for_task(cls, task: str, path: Path | str | None) -> ModelDirectory:
        """Open the model at `path`, or the bundled one if it is None. Raise if it is not a model for `task`."""
        directory = cls.open(ASSETS_DIRECTORY / task if path is None else path)
        if directory.config.task != task:
            raise SeqassistError(f"{directory.path} is a {directory.config.task} model, not a {task} model")
        return directory

    def create_corruption_error(self, file_name: str) -> SeqassistError:
        """Return the error that reports `file_name` as missing or corrupt."""
        return SeqassistError(f"the model {self.path} is damaged: {file_name} is missing, changed or cannot be read")

    def verify_checksums(self) -> None:
        """Check each file's CRC-32. A backend detects a truncated file, but silently uses one with corrupt bytes."""
        for name, expected in self.checksums.items():
            checksum = 0
            with suppress(OSError), (self.path / Path(name).name).open("rb") as file:
                while chunk := file.read(_CHECKSUM_CHUNK_BYTES):
                    checksum = zlib.crc32(chunk, checksum)
            if checksum != expected:
                raise self.create_corruption_error(name)

    def load_tokenizer(self) -> Tokenizer:
        """Load the model's tokenizer, and check that its size matches the config."""
        tokenizer_class = get_tokenizer_class(self.config)
        try:
            tokenizer = tokenizer_class((self.path / tokenizer_class.file).read_bytes())
        except OSError, RuntimeError, ValueError:
            raise self.create_corruption_error(tokenizer_class.file) from None
        if len(tokenizer) != self.config.vocabulary:
            raise self.create_corruption_error(tokenizer_class.file)
        return tokenizer


def group_directories_by_task(paths: Iterable[Path | str]) -> dict[str, Path]:
    """Return the model directories at `paths`, keyed by task. Raise if two have the same task."""
    directories: dict[str, Path] = {}
    for directory in map(ModelDirectory.open, paths):
        task = directory.config.task
        if directories.setdefault(task, directory.path) != directory.path:
            raise SeqassistError(f"{directories[task]} and {directory.path} are both {task} models: choose one")
    return directories
