#!/usr/bin/env python3
"""Measure the quality loss of int8: evaluate a model as served, then its full-precision checkpoint in PyTorch.

    python int8_cost.py MODEL_DIRECTORY PATH...

The model directory must still contain its `training/` subdirectory.
"""

import argparse
from pathlib import Path

import torch

from seqassist.engine import Completer, Translator
from seqassist.engine.evaluation import evaluate_completion, evaluate_translation, load_documents, load_pairs
from seqassist.engine.runtime.loader import LoadedModel
from seqassist.engine.runtime.torch_backend import TorchRuntime
from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.storage.model_registry import RUN_DIRECTORY
from seqassist.engine.training.checkpoint import BEST_CHECKPOINT_FILE, load_checkpoint


def main() -> None:
    """Print the metrics of the int8 model and of its fp32 checkpoint."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=ModelDirectory.open)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    directory = arguments.model
    is_completion = directory.config.task == "completion"
    engine_class = Completer if is_completion else Translator
    evaluate_model = evaluate_completion if is_completion else evaluate_translation
    examples = list(load_documents(arguments.paths) if is_completion else load_pairs(arguments.paths))
    print("int8:", evaluate_model(engine_class(directory.path), examples))

    torch.set_num_threads(1)
    tokenizer = directory.load_tokenizer()
    runtime = TorchRuntime.load(directory, tokenizer, "cpu")
    load_checkpoint(directory.path / RUN_DIRECTORY / BEST_CHECKPOINT_FILE, runtime.model)
    print("fp32:", evaluate_model(engine_class(LoadedModel(directory.config, tokenizer, runtime)), examples))


if __name__ == "__main__":
    main()
