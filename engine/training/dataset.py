"""A weighted, memory-mapped corpus that is read in a seeded order."""

import math
import tomllib
import zlib
from array import array
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.unicode import encode_utf8

MAX_HELD_OUT_FRACTION = 0.1
MAX_DATA_WEIGHT = 100

_TEXT_FILE = "corpus.txt"
_INDEX_FILE = "corpus.npz"


class GroupedRecord(NamedTuple):
    """One training example. Records with the same `group_key` are never split between training and validation."""

    group_key: str
    text: str


def read_data_weights(path: Path | None) -> dict[str, float]:
    """Return the TOML table at `path`, which maps file-name patterns to each record's occurrences per epoch."""
    try:
        weights = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except ValueError as error:
        raise SeqassistError(f"{path} is not valid TOML: {error}") from None
    for pattern, weight in weights.items():
        if not isinstance(weight, int | float) or not 0 <= weight <= MAX_DATA_WEIGHT:
            raise SeqassistError(
                f"{path}: the weight of {pattern!r} must be a number from 0 to {MAX_DATA_WEIGHT}, got {weight!r}"
            )
    return weights


def write_corpus(
    directory: Path,
    files: Iterable[Path],
    read_records: Callable[[Path], Iterable[GroupedRecord]],
    data_weights: dict[str, float],
    held_out_count: int,
) -> None:
    """Store in `directory` what `read_records` yields for `files`, and hold out up to `held_out_count` records.

    A file's weight is that of the first matching pattern in `data_weights`, or 1.
    """
    offsets = array("q", [0])
    record_weights = array("f")
    record_group_hashes = array("I")
    with (directory / _TEXT_FILE).open("wb") as text_file:
        for file in files:
            weight = next((weight for pattern, weight in data_weights.items() if fnmatch(file.name, pattern)), 1.0)
            for record in read_records(file) if weight else ():
                offsets.append(offsets[-1] + text_file.write(encode_utf8(record.text)))
                record_weights.append(weight)
                record_group_hashes.append(zlib.crc32(encode_utf8(record.group_key)))
    group_hashes = np.array(record_group_hashes)
    weights = np.array(record_weights)
    if len(np.unique(group_hashes)) < 2:
        raise SeqassistError("there is too little text: training and validation need at least 2 distinct records")
    held_out_count = min(held_out_count, math.ceil(MAX_HELD_OUT_FRACTION * len(group_hashes)))
    # Held-out records are sampled by weight too, so that validation measures the training distribution.
    held_out_indices = np.argsort(group_hashes / weights, kind="stable")[:held_out_count]
    weights[np.isin(group_hashes, group_hashes[held_out_indices])] = 0
    np.savez(directory / _INDEX_FILE, edges=offsets, weights=weights, held_out=held_out_indices)


class Corpus:
    """Reads the records that `write_corpus` stored in `directory`, shuffled by `seed`.

    Each epoch is divided into pools. A pool is a set of records that are tokenized and batched together.
    """

    def __init__(self, directory: Path, seed: int) -> None:
        self._text = np.memmap(directory / _TEXT_FILE, mode="r")
        with np.load(directory / _INDEX_FILE) as index:
            self._offsets = index["edges"]
            self._weights = index["weights"]
            self._held_out_indices = index["held_out"]
        self._seed = seed
        self._epoch_record_count = max(1, int(self._weights.sum(dtype=np.float64)))
        self._cached_epoch: int | None = None
        self._cached_order = np.empty(0, dtype=np.int64)

    def _read_records(self, indices: Iterable[int]) -> list[str]:
        spans = ((self._offsets[index], self._offsets[index + 1]) for index in indices)
        text = self._text.data
        return [str(text[start:end], "utf-8", "surrogatepass") for start, end in spans]

    def _get_epoch_order(self, epoch: int) -> np.ndarray:
        """Return the shuffled record indices of `epoch`.

        Systematic sampling puts a record of weight 0.25 in exactly one of every four epochs.
        """
        if self._cached_epoch != epoch:
            phases = np.random.default_rng(self._seed).random(len(self._weights))
            counts = np.floor(phases + self._weights * (epoch + 1.0)) - np.floor(phases + self._weights * float(epoch))
            indices = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
            if not len(indices):
                indices = np.flatnonzero(self._weights)
            self._cached_order = np.random.default_rng([self._seed, epoch]).permutation(indices)
            self._cached_epoch = epoch
        return self._cached_order

    def read_held_out_records(self) -> list[str]:
        """Return the held-out records."""
        return self._read_records(self._held_out_indices)

    def read_pool(self, pool_index: int, record_count: int) -> list[str]:
        """Return pool `pool_index`, of about `record_count` records. The result does not depend on earlier calls."""
        pools_per_epoch = math.ceil(self._epoch_record_count / record_count)
        epoch, start = divmod(pool_index, pools_per_epoch)
        return self._read_records(self._get_epoch_order(epoch)[start::pools_per_epoch])

    def read_records_in_file_order(self) -> list[str]:
        """Return each record of the first epoch once, in file order."""
        return self._read_records(np.unique(self._get_epoch_order(0)))

    def sample_records(self, record_count: int) -> list[str]:
        """Return a random sample of up to `record_count` training records."""
        return self._read_records(self._get_epoch_order(0)[-record_count:])
