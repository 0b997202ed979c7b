"""Sampling from the weighted corpus."""

from collections import Counter

from seqassist.engine.training.dataset import Corpus, GroupedRecord, write_corpus


def test_records_are_sampled_exactly_by_weight_and_exclude_held_out_records(tmp_path):
    def read_records(file):
        return [GroupedRecord(f"{file.name}{index}", f"{file.name}{index}") for index in range(200)]

    write_corpus(tmp_path, [tmp_path / "rare", tmp_path / "common"], read_records, {"r*": 0.25, "c*": 2}, 10)
    corpus = Corpus(tmp_path, seed=0)
    counts = Counter(record for index in range(4) for record in corpus.read_pool(index, record_count=1000))
    assert {(record[0], count) for record, count in counts.items()} == {("r", 1), ("c", 8)}
    assert len(counts) == 390
    assert not counts.keys() & set(corpus.read_held_out_records())
