#!/usr/bin/env python3
"""Build assets/memory/phrases.npz from the corpus of the bundled completion model's training run.

    python build_ngram_table.py RUN_DIRECTORY [--output FILE]

Run it again when that model's tokenizer changes, and then run fit_mixer.py. It needs about 5 GB of RAM.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seqassist.engine.retrieval.ngram_table import (
    BUCKET_BITS,
    CODE_BITS,
    FINGERPRINT_BITS,
    MAX_CODE,
    MAX_CONTEXT_TOKENS,
    NGRAM_TABLE_PATH,
    TOKEN_BITS,
    NgramTable,
    compute_tokenizer_checksum,
    iterate_context_hashes,
)
from seqassist.engine.runtime.loader import load_model
from seqassist.engine.storage.model_registry import RUN_DIRECTORY
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID
from seqassist.engine.training.dataset import Corpus

MAX_ENTRY_COUNT = 2_600_000
MAX_SUCCESSORS_PER_CONTEXT = 192  # Each successor adds to the latency of a keystroke.
# An n-gram counts once in each chunk of the corpus, so that repetition in one document does not make it frequent.
CHUNK_SIZE_BITS = 14
CHUNK_INDEX_BITS = 17
CONTEXT_HASH_BITS = 64 - TOKEN_BITS - CHUNK_INDEX_BITS
CODES_PER_DOUBLING = 1.5


class NgramCounts(NamedTuple):
    """N-grams as parallel arrays."""

    context_hashes: np.ndarray
    next_tokens: np.ndarray
    chunk_counts: np.ndarray  # The number of corpus chunks that contain the n-gram.
    probabilities: np.ndarray  # Of the next token, given the context.

    def select_rows(self, rows: np.ndarray) -> NgramCounts:
        """Return the n-grams at the indices `rows`."""
        return NgramCounts(*(field[rows] for field in self))


def count_ngrams(context_hashes: np.ndarray, next_tokens: np.ndarray) -> NgramCounts:
    """Return the most frequent `next_tokens` of each of `context_hashes` that occur in more than one chunk."""
    keys = context_hashes >> (64 - CONTEXT_HASH_BITS) << TOKEN_BITS | next_tokens
    keys = keys << CHUNK_INDEX_BITS | np.arange(len(keys), dtype=np.uint64) >> CHUNK_SIZE_BITS
    keys.sort()
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]] >> CHUNK_INDEX_BITS
    ngrams, chunk_counts = np.unique(keys, return_counts=True)
    is_repeated = chunk_counts > 1
    contexts, tokens = np.divmod(ngrams[is_repeated], 1 << TOKEN_BITS)
    chunk_counts = chunk_counts[is_repeated]
    context_totals = keys.searchsorted((contexts + 1) << TOKEN_BITS) - keys.searchsorted(contexts << TOKEN_BITS)
    ranks = np.arange(len(chunk_counts)) - contexts.searchsorted(contexts)
    top_rows = np.lexsort((-chunk_counts, contexts))[ranks < MAX_SUCCESSORS_PER_CONTEXT]
    return NgramCounts(contexts, tokens, chunk_counts, chunk_counts / (context_totals + 1)).select_rows(top_rows)


def build_table(tokens: np.ndarray, vocabulary_size: int) -> NgramTable:
    """Return the n-gram table of the corpus `tokens`, which are uint64 IDs below `vocabulary_size`."""
    assert vocabulary_size <= 1 << TOKEN_BITS
    assert len(tokens) < 1 << (CHUNK_SIZE_BITS + CHUNK_INDEX_BITS)
    distances = range(1, MAX_CONTEXT_TOKENS + 1)
    reversed_history = [tokens[MAX_CONTEXT_TOKENS - distance : -distance] for distance in distances]
    next_tokens = tokens[MAX_CONTEXT_TOKENS:]
    counts_by_length = [count_ngrams(hashes, next_tokens) for hashes in iterate_context_hashes(reversed_history)]
    ngrams = NgramCounts(*(np.concatenate(field) for field in zip(*counts_by_length, strict=True)))
    scores = (ngrams.chunk_counts - 1) * ngrams.probabilities**0.3
    ngrams = ngrams.select_rows(np.argsort(-scores, kind="stable")[:MAX_ENTRY_COUNT])

    # The bucket occupies the bits above the 32 that are stored.
    hash_prefixes = ngrams.context_hashes >> (CONTEXT_HASH_BITS - BUCKET_BITS - FINGERPRINT_BITS)
    entries = hash_prefixes << TOKEN_BITS | ngrams.next_tokens
    count_codes = CODES_PER_DOUBLING * np.log2(ngrams.chunk_counts)
    probability_codes = MAX_CODE + CODES_PER_DOUBLING * np.log2(ngrams.probabilities)
    for codes in (count_codes, probability_codes):
        entries = entries << CODE_BITS | codes.round().clip(1, MAX_CODE).astype(np.uint64)
    entries.sort()
    bucket_starts = (entries >> 32).searchsorted(np.arange((1 << BUCKET_BITS) + 1, dtype=np.uint64))
    frequencies = (np.bincount(tokens.view(np.int64), minlength=vocabulary_size) + 10) / len(tokens)
    return NgramTable(bucket_starts.astype(np.uint32), entries.astype(np.uint32), frequencies.astype(np.float32))


def main() -> None:
    """Build the table from the training run that the command line names, and write it."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run_directory", type=Path)
    parser.add_argument("--output", type=Path, default=NGRAM_TABLE_PATH, help="the .npz file to write")
    arguments = parser.parse_args()
    records = Corpus(arguments.run_directory / RUN_DIRECTORY, seed=0).read_records_in_file_order()
    tokenizer = load_model("completion", None, "cpu").tokenizer
    tokens = np.concatenate(
        [np.array([BOS_EOS_TOKEN_ID, *tokenizer.encode(record)], dtype=np.uint64) for record in records]
    )
    table = build_table(tokens, len(tokenizer))
    np.savez(arguments.output, vocabulary=compute_tokenizer_checksum(tokenizer), **vars(table))
    print(f"{len(table.entries):,} n-grams from {len(tokens):,} tokens")


if __name__ == "__main__":
    main()
