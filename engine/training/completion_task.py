"""The language-modelling task: documents packed into sequences that are longer than the attention window."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from seqassist.engine.completion.completer import Completer
from seqassist.engine.corpora.document_reader import DOCUMENT_SUFFIXES, read_documents
from seqassist.engine.evaluation import evaluate_completion
from seqassist.engine.models.config import TRAINING_SEQUENCE_LENGTH
from seqassist.engine.models.factory import Model
from seqassist.engine.text.secret_detection import remove_secrets
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, pad_sequences
from seqassist.engine.training.dataset import Corpus, GroupedRecord
from seqassist.engine.training.prefetch import Batch
from seqassist.engine.training.task import Evaluation, ForwardOutput, Task

MIN_RECORD_CHARACTERS = 4000  # A document is split at the first line end after this length.
MAX_RECORD_CHARACTERS = 8000
MAX_TOKENIZER_LINE_CHARACTERS = 1000
SEQUENCES_PER_BATCH = 2
GENERAL_TEXT_COUNT = 32
GENERAL_TEXT_TOKENS = 96


def generate_general_texts(model_directory: Path | None) -> list[str]:
    """Return seeded, unprompted samples from the completion model in `model_directory`, or from the bundled one."""
    completer = Completer(model_directory, threads=1, phrases=False)
    return ["".join(completer.generate("", GENERAL_TEXT_TOKENS, seed=seed)) for seed in range(GENERAL_TEXT_COUNT)]


class CompletionTask(Task):
    """Next-token prediction. A record is a chunk of a document."""

    file_suffixes = DOCUMENT_SUFFIXES
    held_out_record_count = 48
    pool_record_count = 512
    tokenizer_record_count = 30_000
    metric_name = "bits per byte"
    is_higher_score_better = False
    skips_non_text_files = True

    @staticmethod
    def read_records(file: Path, encoding: str | None = None) -> Iterator[GroupedRecord]:
        """Yield the documents of `file`, decoded as `encoding`, in chunks and without secrets."""
        for document in map(remove_secrets, read_documents(file, encoding)):
            start = 0
            while start < len(document):
                max_end = start + MAX_RECORD_CHARACTERS
                end = document.find("\n", start + MIN_RECORD_CHARACTERS, max_end) + 1 or max_end
                chunk = document[start:end]
                if chunk.strip():
                    yield GroupedRecord(chunk, chunk)
                start = end

    @staticmethod
    def iterate_tokenizer_lines(records: Iterable[str]) -> Iterator[str]:
        """Yield the lines of `records`, splitting those that exceed `MAX_TOKENIZER_LINE_CHARACTERS`."""
        for record in records:
            for line in record.split("\n"):
                for start in range(0, len(line), MAX_TOKENIZER_LINE_CHARACTERS):
                    yield line[start : start + MAX_TOKENIZER_LINE_CHARACTERS]

    def create_batches(self, records: Sequence[str], rng: np.random.Generator, batch_scale: int = 1) -> list[Batch]:
        """Pack `records` into sequences, shuffle them with `rng`, and return batches of inputs and targets."""
        tokens = [token for record in records for token in (BOS_EOS_TOKEN_ID, *self.tokenizer.encode(record))]
        if len(tokens) < 2:
            return []
        starts = range(0, len(tokens) - 1, TRAINING_SEQUENCE_LENGTH)
        sequences = pad_sequences([tokens[start : start + TRAINING_SEQUENCE_LENGTH + 1] for start in starts])
        shuffled = torch.from_numpy(sequences[rng.permutation(len(sequences))])
        return [(batch[:, :-1], batch[:, 1:]) for batch in shuffled.split(SEQUENCES_PER_BATCH * batch_scale)]

    def forward(self, model: Model, batch: Batch) -> ForwardOutput:
        """Run `model` on the inputs of `batch`. This task has no auxiliary loss."""
        inputs, _ = batch
        return ForwardOutput(model(inputs), torch.zeros(()))

    def generate_probe_records(self, model_directory: Path) -> list[str]:
        """Return unprompted samples from the model in `model_directory`."""
        return generate_general_texts(model_directory)

    def evaluate_model(self, model_directory: Path, corpus: Corpus) -> Evaluation:
        """Return the bits per byte of the model in `model_directory` on the held-out records of `corpus`."""
        completer = Completer(model_directory, torch.get_num_threads(), phrases=False)
        return Evaluation(evaluate_completion(completer, corpus.read_held_out_records())[self.metric_name])
