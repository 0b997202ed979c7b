"""Tests of n-gram table construction and lookup."""

import runpy
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from seqassist.engine import Completer
from seqassist.engine.retrieval.ngram_table import CODE_BITS, MAX_CODE, MAX_CONTEXT_TOKENS, NgramTable

build_script = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "build_ngram_table.py")))


def test_table_returns_successors_that_occur_in_multiple_chunks():
    corpus = np.random.default_rng(0).zipf(1.5, 3 << build_script.CHUNK_SIZE_BITS) % 60 + 1
    table = build_script.build_table(corpus.astype(np.uint64), 64)
    tokens = corpus.tolist()
    chunks_by_context_and_token = defaultdict(lambda: defaultdict(set))
    for index in range(MAX_CONTEXT_TOKENS, len(tokens)):
        chunk_index = (index - MAX_CONTEXT_TOKENS) >> build_script.CHUNK_SIZE_BITS
        for length in range(1, MAX_CONTEXT_TOKENS + 1):
            chunks_by_context_and_token[tuple(tokens[index - length : index])][tokens[index]].add(chunk_index)
    for index in range(MAX_CONTEXT_TOKENS, len(tokens), 97):
        for length, successors in enumerate(table.find_successors(tokens[index - MAX_CONTEXT_TOKENS : index]), 1):
            chunks_by_token = chunks_by_context_and_token[tuple(tokens[index - length : index])]
            counts = {token: len(chunks) for token, chunks in chunks_by_token.items()}
            assert successors.tokens.tolist() == sorted(token for token, count in counts.items() if count > 1)
            probabilities = np.array([counts[token] for token in successors.tokens]) / (sum(counts.values()) + 1)
            expected_codes = MAX_CODE + build_script.CODES_PER_DOUBLING * np.log2(probabilities)
            assert np.all(np.abs((successors.code_pairs & MAX_CODE) - expected_codes) < 0.501)


@pytest.mark.parametrize(("context", "expected_word"), [(" on the other", " hand"), (" as soon as", " possible")])
def test_bundled_table_matches_bundled_tokenizer(completer, context, expected_word):
    successors = completer.ngram_table.find_successors(completer.tokenizer.encode(context))[-1]
    count_codes = successors.code_pairs >> CODE_BITS
    most_frequent_tokens = successors.tokens[count_codes == count_codes.max()]
    assert expected_word in [completer.tokenizer.decode([token]) for token in most_frequent_tokens]


def test_load_returns_none_for_different_tokenizer():
    assert NgramTable.load(SimpleNamespace(serialized=b"another vocabulary")) is None


def test_retrieval_works_without_table():
    text = "The Quillhaven scheduler restarts failed jobs.\n" + "Something else is said here.\n" * 200
    draft = Completer(threads=1, phrases=False).draft()
    assert draft.suggest(text + "The Quillhaven scheduler restarts f").startswith("ailed")
