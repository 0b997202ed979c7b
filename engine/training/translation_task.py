"""The translation task: sentence pairs batched by length, with a guided-alignment loss on one attention head."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from seqassist.engine.corpora.pair_reader import PAIR_SUFFIXES, read_pairs
from seqassist.engine.corpora.records import SentencePair
from seqassist.engine.evaluation import compute_chrf
from seqassist.engine.models.config import TranslatorConfig
from seqassist.engine.models.factory import Model
from seqassist.engine.prose.segmentation.sentences import is_english, split_sentences
from seqassist.engine.runtime.loader import LoadedModel
from seqassist.engine.runtime.torch_backend import TorchRuntime
from seqassist.engine.text.secret_detection import find_secrets
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, pad_sequences
from seqassist.engine.training.calibration import fit_calibration
from seqassist.engine.training.completion_task import generate_general_texts
from seqassist.engine.training.dataset import Corpus, GroupedRecord
from seqassist.engine.training.ibm_model1 import IbmModel1, ParallelBatch
from seqassist.engine.training.pair_preprocessing import augment_source, get_style_token
from seqassist.engine.training.prefetch import Batch, get_worker_count, prefetch_batches
from seqassist.engine.training.task import Evaluation, ForwardOutput, Task
from seqassist.engine.translation.preprocessing.masking import CONTROL_TOKENS, assign_placeholders, mask_sentence_pair
from seqassist.engine.translation.preprocessing.segmentation import MAX_SENTENCE_CHARACTERS
from seqassist.engine.translation.translator import Translator

BATCH_TOKENS = 2400  # Source and target tokens, including padding.
SAMPLE_OUTPUT_COUNT = 3
PREFERRED_MAX_SAMPLE_CHARACTERS = 70
SHORT_PROBE_WORDS = 6
ALIGNER_PAIR_COUNT = 400_000
ALIGNER_BATCH_SCALE = 4
ALIGNMENT_LOSS_WEIGHT = 0.3


class _EncodedPair(NamedTuple):
    """The tokens of a pair. Both sides end with EOS, and `target` starts with its style token."""

    source: list[int]
    target: list[int]


def _read_held_out_pairs(corpus: Corpus) -> list[SentencePair]:
    records = corpus.read_held_out_records()
    return [SentencePair(*record.split("\t")) for record in records if len(record) <= MAX_SENTENCE_CHARACTERS]


def _get_length_sort_key(pair: _EncodedPair) -> tuple[int, int]:
    """Sort by source-length bucket, then by target length in alternating directions, which minimizes padding."""
    bucket = int(2 * len(pair.source) ** 0.6)
    return bucket, len(pair.target) * (-1) ** bucket


def _group_by_length(pairs: Iterable[_EncodedPair], max_tokens: int) -> list[list[_EncodedPair]]:
    """Divide `pairs` into groups of similar length, each of at most `max_tokens` tokens after padding."""
    groups: list[list[_EncodedPair]] = []
    max_source_length = 0
    max_target_length = 0
    for pair in sorted(pairs, key=_get_length_sort_key):
        max_source_length = max(max_source_length, len(pair.source))
        max_target_length = max(max_target_length, len(pair.target))
        if not groups or (len(groups[-1]) + 1) * (max_source_length + max_target_length) > max_tokens:
            groups.append([])
            max_source_length = len(pair.source)
            max_target_length = len(pair.target)
        groups[-1].append(pair)
    return groups


class TranslationTask(Task):
    """English-to-Japanese translation. A record is `english<TAB>japanese`."""

    config: TranslatorConfig

    file_suffixes = PAIR_SUFFIXES
    control_tokens = CONTROL_TOKENS
    held_out_record_count = 1000
    pool_record_count = 16384
    tokenizer_record_count = 400_000
    metric_name = "chrF"
    is_higher_score_better = True

    @staticmethod
    def read_records(file: Path, encoding: str | None = None) -> Iterator[GroupedRecord]:
        """Yield the pairs of `file`, decoded as `encoding` and grouped by their English, except those with secrets."""
        for english, japanese in read_pairs(file, encoding):
            # The whole pair is dropped, since the other side may repeat the secret without a label.
            if not any(find_secrets(english)) and not any(find_secrets(japanese)):
                yield GroupedRecord(english, f"{english}\t{japanese}")

    @staticmethod
    def iterate_tokenizer_lines(records: Iterable[str]) -> Iterator[str]:
        """Yield the text between the placeholders, from both sides of `records`."""
        for record in records:
            for sentence in mask_sentence_pair(*record.split("\t")):
                yield from filter(None, sentence.get_text_segments())

    def prepare_auxiliary_data(self, corpus: Corpus, device: str) -> None:
        """Fit IBM Model 1 to a sample of `corpus` on `device` and save it, if the model uses guided alignment."""
        if self.config.uses_bahdanau_attention:
            return
        records = corpus.sample_records(ALIGNER_PAIR_COUNT)

        def create_batches(start: int) -> list[Batch]:
            pool = records[start : start + self.pool_record_count]
            return self.create_batches(pool, np.random.default_rng(start), ALIGNER_BATCH_SCALE)

        starts = range(0, len(records), self.pool_record_count)
        batches = [
            ParallelBatch(source.to(device), targets.to(device))
            for pool_batches in prefetch_batches(create_batches, starts, get_worker_count(device))
            for source, _, targets in pool_batches
        ]
        if batches:  # Otherwise the trainer reports why there are none.
            IbmModel1.fit(batches, len(self.tokenizer)).save(self.run_directory)

    def generate_sample_outputs(self, model: Model, corpus: Corpus) -> list[str]:
        """Translate a few held-out sentences of `corpus` with `model`, preferring short ones."""
        sources = [pair.english for pair in _read_held_out_pairs(corpus)]
        sources.sort(key=lambda source: len(source) > PREFERRED_MAX_SAMPLE_CHARACTERS)
        loaded_model = LoadedModel(self.config, self.tokenizer, TorchRuntime(model, self.tokenizer))
        results = Translator(loaded_model, threads=1).translate_all(sources[:SAMPLE_OUTPUT_COUNT])
        return [f"{result.source} → {result.translation}" for result in results]

    def generate_probe_records(self, model_directory: Path) -> list[str]:
        """Return samples from the bundled completion model, translated by the model in `model_directory`."""
        lines = (" ".join(text.split()) for text in generate_general_texts(None))
        sentences = filter(is_english, (line[start:end] for line in lines for start, end in split_sentences(line)))
        # Prefixes are included because everyday sentences are short, and some architectures accept only short ones.
        sources = [
            text for sentence in sentences for text in (sentence, " ".join(sentence.split()[:SHORT_PROBE_WORDS]))
        ]
        results = Translator(model_directory, torch.get_num_threads()).translate_all(sources)
        return [f"{result.source}\t{result.translation}" for result in results]

    def evaluate_model(self, model_directory: Path, corpus: Corpus) -> Evaluation:
        """Return the chrF and the calibration of the model in `model_directory` on the held-out pairs of `corpus`."""
        sources, references = zip(*_read_held_out_pairs(corpus), strict=True)
        results = Translator(model_directory, torch.get_num_threads()).translate_all(sources)
        chrf = compute_chrf([result.translation for result in results], references)
        return Evaluation(chrf, fit_calibration(results, references))

    @cached_property
    def _aligner(self) -> IbmModel1:
        return IbmModel1.load(self.run_directory)

    def _encode_record(self, record: str, random_values: Sequence[float]) -> _EncodedPair | None:
        """Mask, augment and tokenize `record`. Return None if it has too many literals or tokens."""
        slot_value, augmentation_value = random_values
        source, target = mask_sentence_pair(*record.split("\t"))
        # Most sentences use only the first placeholders, so some start at a later one to train the others.
        placeholders = assign_placeholders(source.literals, first_slot=max(0, int(40 * slot_value) - 28))
        if placeholders is None:
            return None
        source_tokens = augment_source(source, augmentation_value).encode(self.tokenizer, placeholders)
        target_tokens = target.encode(self.tokenizer, placeholders)
        if max(len(source_tokens), len(target_tokens)) > self.config.max_sequence_length:
            return None
        style_token = self.tokenizer.controls[get_style_token(target.text)]
        return _EncodedPair([*source_tokens, BOS_EOS_TOKEN_ID], [style_token, *target_tokens, BOS_EOS_TOKEN_ID])

    def create_batches(self, records: Sequence[str], rng: np.random.Generator, batch_scale: int = 1) -> list[Batch]:
        """Return `records`, augmented and shuffled by `rng`, as batches of sources, decoder inputs and targets."""
        random_values = rng.random((len(records), 2)).tolist()
        pairs = filter(None, map(self._encode_record, records, random_values, strict=True))
        groups = _group_by_length(pairs, BATCH_TOKENS * batch_scale)
        batches: list[Batch] = []
        for index in rng.permutation(len(groups)):
            source, target = (torch.from_numpy(pad_sequences(side)) for side in zip(*groups[index], strict=True))
            batches.append((source, target[:, :-1], target[:, 1:]))
        return batches

    def forward(self, model: Model, batch: Batch) -> ForwardOutput:
        """Run `model` on `batch` with teacher forcing. The auxiliary loss is the guided-alignment cross-entropy."""
        source, decoder_input, _ = batch
        hidden_states, attention = model(source, decoder_input)
        if self.config.uses_bahdanau_attention:
            return ForwardOutput(hidden_states, torch.zeros(()))
        attention_targets = self._aligner.compute_attention_targets(source, decoder_input[:, 1:])
        log_attention = (attention[:, 1:].float() + 1e-6).log()
        return ForwardOutput(hidden_states, -ALIGNMENT_LOSS_WEIGHT * (attention_targets * log_attention).sum())
