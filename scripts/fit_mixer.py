#!/usr/bin/env python3
"""Fit assets/memory/mixer.json to the bundled completion model. Run it again when that model changes.

    python fit_mixer.py HELD_OUT_DIRECTORY [--position-count 1200] [--model IMPORTED | --plain] [--output FILE]

With an imported model it fits mixer-large.json. With --plain it fits mixer-plain.json, for any other tokenizer.
The .jsonl files in the directory must be excluded from training, and especially from the n-gram table.
Each file represents one project. The mixer learns to predict the tokens at random positions in its documents, with and
without the text after the caret, and with a workspace that has between zero and many of the other documents.
"""

import argparse
import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from seqassist.engine import Completer
from seqassist.engine.completion.context_tracker import CONTEXT_RESET_TOKENS, HEALING_TOKEN_COUNT
from seqassist.engine.corpora.document_reader import read_documents
from seqassist.engine.corpora.file_access import find_files
from seqassist.engine.retrieval.feature_extractor import RetrievalFeatureExtractor
from seqassist.engine.retrieval.feature_schema import COUNT_ROWS, MATCH_ROWS, RetrievalFeatures
from seqassist.engine.retrieval.mixer import MixerWeights, compute_log_factors, get_mixer_path
from seqassist.engine.retrieval.ngram_index import MAX_MATCH_TOKENS
from seqassist.engine.retrieval.workspace_index import WorkspaceIndex
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID

HIDDEN_SIZE = 32
STEP_COUNT = 3000
BATCH_SIZE = 256
TOKENS_PER_POSITION = 64
POSITIONS_PER_WORKSPACE = 3
MAX_DOCUMENTS_PER_FILE = 150
MAX_DOCUMENT_CHARACTERS = 40_000
MAX_CANDIDATES = 128  # Per example. The candidates are importance-sampled, so they represent the omitted ones.


class Example(NamedTuple):
    """One next-token prediction as NumPy arrays, or a batch of them as tensors with a leading dimension."""

    token_features: np.ndarray | torch.Tensor  # [FeatureRow, MAX_CANDIDATES]
    shared_features: np.ndarray | torch.Tensor
    probabilities: np.ndarray | torch.Tensor  # [MAX_CANDIDATES + 1]. The last is the total of all non-candidates.
    target_index: int | torch.Tensor  # An index into `probabilities`.

    def select_rows(self, rows: slice | torch.Tensor) -> Example:
        """Return the examples `rows` of a batch."""
        return Example(*(field[rows] for field in self))


def create_example(
    features: RetrievalFeatures, probabilities: np.ndarray, target_token: int, rng: np.random.Generator
) -> Example:
    """Subsample the candidates of `features` to a fixed size. `target_token` is kept if it is a candidate."""
    candidate_probabilities = probabilities[features.tokens]
    follows_match = features.token_features[MATCH_ROWS].any(0)
    log_counts = features.token_features[COUNT_ROWS].sum(0)
    importance = (candidate_probabilities**0.5 + 0.002 + 0.02 * follows_match) * (1 + 3 * log_counts)
    is_target = features.tokens == target_token
    inclusion_probabilities = np.minimum(1, 0.8 * MAX_CANDIDATES * importance / importance.sum() + is_target)
    columns = np.flatnonzero(rng.random(len(features.tokens)) < inclusion_probabilities)
    columns = columns[np.argsort(~is_target[columns], kind="stable")][:MAX_CANDIDATES]  # The target comes first.
    token_features = np.zeros((len(features.token_features), MAX_CANDIDATES), dtype=np.float32)
    token_features[:, : len(columns)] = features.token_features[:, columns]
    weighted_probabilities = np.zeros(MAX_CANDIDATES + 1, dtype=np.float32)
    weighted_probabilities[: len(columns)] = candidate_probabilities[columns] / inclusion_probabilities[columns]
    weighted_probabilities[MAX_CANDIDATES] = max(1e-6, 1 - candidate_probabilities.sum())
    target_index = 0 if is_target.any() else MAX_CANDIDATES
    return Example(token_features, features.shared_features, weighted_probabilities, target_index)


def generate_examples(
    completer: Completer, documents: list[str], position_count: int, rng: random.Random
) -> Iterator[Example]:
    """Yield an example for each token after `position_count` random positions in one project's `documents`."""
    tokenizer = completer.tokenizer
    candidate_rng = np.random.default_rng(rng.randrange(2**32))
    for position_index in range(position_count):
        if position_index % POSITIONS_PER_WORKSPACE == 0:
            center = rng.randrange(len(documents))
            radius = rng.choice([0, 0, 1, 3, 6, 12, 40])
            workspace_indices = range(max(0, center - radius), min(len(documents), center + radius + 1))
            workspace = WorkspaceIndex(tokenizer)
            for index in workspace_indices:
                workspace.set_text(str(index), documents[index])
            workspace.publish()
        index = rng.choice(workspace_indices)
        tokens = [BOS_EOS_TOKEN_ID, *tokenizer.encode(documents[index][:MAX_DOCUMENT_CHARACTERS])]
        start = rng.randrange(1, max(2, min(len(tokens) - TOKENS_PER_POSITION, rng.choice([100, 1500, 8000]))))
        suffix = tokenizer.decode(tokens[start + 2 * TOKENS_PER_POSITION :]) if rng.random() < 0.3 else ""
        extractor = RetrievalFeatureExtractor(tokenizer, workspace, str(index), completer.ngram_table)
        state = completer.create_state()
        state.rewind_and_append(0, tokens[max(0, start - CONTEXT_RESET_TOKENS) : start])
        predictions = state.iterate_predictions(tokens[start : start + TOKENS_PER_POSITION])
        for position, probabilities in enumerate(predictions, start):
            extractor.sync_to_caret(suffix, 0, tokens[: max(0, position - HEALING_TOKEN_COUNT + 1)], 0)
            features = extractor.extract_features(tokens[max(0, position - MAX_MATCH_TOKENS) : position], probabilities)
            yield create_example(features, probabilities, tokens[position], candidate_rng)


def compute_log_likelihood_gain(weights: MixerWeights, batch: Example) -> torch.Tensor:
    """Return the mean increase in log-likelihood on `batch` from mixing with `weights`, in nats per token."""
    log_factors = compute_log_factors(weights, batch.token_features, batch.shared_features, torch.logaddexp)
    log_factors = torch.nn.functional.pad(log_factors, (0, 1))  # Non-candidates keep their probability.
    target_log_factors = log_factors.gather(1, batch.target_index[:, None])[:, 0]
    log_normalizers = (log_factors + batch.probabilities.log()).logsumexp(1)
    return (target_log_factors - log_normalizers + batch.probabilities.sum(1).log()).mean()


def train_mixer(dataset: Example) -> MixerWeights:
    """Return weights that maximize the log-likelihood gain on the batch `dataset`."""
    example_count, token_feature_count, _ = dataset.token_features.shape
    shapes = MixerWeights(
        token=(HIDDEN_SIZE, token_feature_count),
        shared=(dataset.shared_features.shape[1], HIDDEN_SIZE),
        bias=(HIDDEN_SIZE,),
        out=(HIDDEN_SIZE,),
        own=(HIDDEN_SIZE,),
    )
    weights = MixerWeights(*((0.1 * torch.randn(shape)).requires_grad_() for shape in shapes))
    optimizer = torch.optim.AdamW(weights, lr=0.02, weight_decay=0.01)
    scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, start_factor=1, end_factor=0, total_iters=STEP_COUNT)
    for _ in range(STEP_COUNT):
        batch = dataset.select_rows(torch.randint(example_count, (BATCH_SIZE,)))
        optimizer.zero_grad()
        (-compute_log_likelihood_gain(weights, batch)).backward()
        optimizer.step()
        scheduler.step()
    return weights


def main() -> None:
    """Fit a mixer on the corpus that the command line names, and write its weights."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--position-count", type=int, default=1200)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--plain", action="store_true")
    parser.add_argument("--output", type=Path, help="the file to write instead of the bundled one")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng = random.Random(0)
    completer = Completer(arguments.model, threads=1, phrases=not arguments.plain)
    files = find_files([arguments.corpus], [".jsonl"])
    rng.shuffle(files)
    examples = []
    for file in files:
        documents = list(islice(read_documents(file), MAX_DOCUMENTS_PER_FILE))
        examples += generate_examples(completer, documents, arguments.position_count // len(files), rng)
    dataset = Example(*(torch.from_numpy(np.array(field)) for field in zip(*examples, strict=True)))
    validation_count = len(examples) // 10  # A contiguous split holds out whole projects.
    weights = train_mixer(dataset.select_rows(slice(validation_count, None)))
    validation_gain = compute_log_likelihood_gain(weights, dataset.select_rows(slice(validation_count)))
    print(f"{len(examples)} examples; validation gain {validation_gain:.3f} nats per token")
    values_by_name = {name: tensor.double().round(decimals=4).tolist() for name, tensor in weights._asdict().items()}
    output_path = arguments.output or get_mixer_path(completer.config.is_imported, completer.ngram_table is not None)
    output_path.write_text(json.dumps(values_by_name) + "\n")


if __name__ == "__main__":
    main()
