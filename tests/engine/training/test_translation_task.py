"""Reading, batching and prefetching sentence pairs."""

import itertools
import sys

import pytest
import torch

from seqassist.engine import SeqassistError
from seqassist.engine.evaluation import load_pairs
from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.training.dataset import Corpus, GroupedRecord, write_corpus
from seqassist.engine.training.prefetch import prefetch_batches
from seqassist.engine.training.translation_task import BATCH_TOKENS, TranslationTask


@pytest.fixture
def task(tmp_path):
    """A task with the config and the tokenizer of the bundled translator."""
    bundled_model = ModelDirectory.open_for_task("translation", None)
    return TranslationTask(bundled_model.config, bundled_model.load_tokenizer(), tmp_path)


@pytest.fixture
def create_batches(task, tmp_path):
    """A function that returns the batches of one pool, from a corpus of 1,490 training pairs."""
    pairs = [f"Open {'the file ' * (index % 9)}{index}.\t{index}を開きます。" for index in range(1500)]
    write_corpus(tmp_path, [tmp_path], lambda _: [GroupedRecord(pair, pair) for pair in pairs], {}, 10)
    corpus = Corpus(tmp_path, seed=0)
    return lambda pool_index, batch_scale=1: task.create_pool_batches(corpus, pool_index, 0, batch_scale)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_worker_processes_create_the_same_batches_in_the_same_order(create_batches):
    pools = prefetch_batches(create_batches, itertools.count(5), worker_count=2)
    for pool_index, batches in zip(range(5, 9), pools, strict=False):
        tensors = zip(itertools.chain(*batches), itertools.chain(*create_batches(pool_index)), strict=True)
        assert all(torch.equal(actual, expected) for actual, expected in tensors)


def test_batch_scale_changes_batch_size_but_not_pair_count(create_batches):
    default_batches = create_batches(0)
    large_batches = create_batches(0, batch_scale=4)
    assert sum(len(batch[0]) for batch in default_batches) == sum(len(batch[0]) for batch in large_batches) == 1490
    max_token_count = max(source.numel() + decoder_input.numel() for source, decoder_input, _ in large_batches)
    assert 3 * BATCH_TOKENS < max_token_count <= 4 * BATCH_TOKENS


def test_error_names_the_length_limit_when_no_pair_fits(task):
    with pytest.raises(SeqassistError, match="no held-out pair fits max_sequence_length=128 of transformer-lstm"):
        task.create_fixed_batches(["open it " * 200 + "\t開きます。"], "held-out")


def test_pair_with_a_secret_is_evaluated_but_not_trained_on(tmp_path):
    rows = [
        "Use password: Tanuki2024\tTanuki2024を使う",
        "Use Tanuki2024\tパスワード: Tanuki2024",
        "Show it.\t表示します。",
    ]
    (tmp_path / "a.tsv").write_text("\n".join(rows), encoding="utf-8")
    assert [record.text for record in TranslationTask.read_records(tmp_path / "a.tsv")] == rows[2:]
    assert len(load_pairs([tmp_path / "a.tsv"])) == 3
