"""A complete training run: prepare the data once, train, and export the best checkpoint as a model directory."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import filelock
import torch
from tqdm import tqdm

from seqassist.engine.conversion.onnx_export import export_model
from seqassist.engine.corpora.file_access import find_files
from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.atomic_write import encode_json, write_file_atomically
from seqassist.engine.models.factory import Model, build_model
from seqassist.engine.options import TaskName
from seqassist.engine.runtime.loader import check_device
from seqassist.engine.storage.model_directory import CONFIG_FILE, ModelDirectory
from seqassist.engine.storage.model_registry import RUN_DIRECTORY, RUN_FILE, is_abandoned_run, require_empty_directory
from seqassist.engine.storage.ownership import (
    LOCK_FILE,
    check_export_targets,
    claim_run_directory,
    release_run_directory,
)
from seqassist.engine.storage.weights import load_weights
from seqassist.engine.text.decoding import NotTextError
from seqassist.engine.tokenizers.sentencepiece_tokenizer import SentencePieceTokenizer
from seqassist.engine.training.batch_executor import configure_thread
from seqassist.engine.training.checkpoint import BEST_CHECKPOINT_FILE, TrainingSummary, load_checkpoint
from seqassist.engine.training.completion_task import CompletionTask
from seqassist.engine.training.dataset import Corpus, GroupedRecord, read_data_weights, write_corpus
from seqassist.engine.training.hyperparameters import Budget, Hyperparameters
from seqassist.engine.training.kl_constraint import save_reference_model
from seqassist.engine.training.run_manifest import RunManifest
from seqassist.engine.training.run_options import RunOptions
from seqassist.engine.training.task import Task
from seqassist.engine.training.trainer import Trainer
from seqassist.engine.training.translation_task import TranslationTask
from seqassist.engine.training.warm_start import compute_teacher_embeddings, project_embeddings

TASK_CLASS_BY_NAME: dict[str, type[Task]] = {TaskName.completion: CompletionTask, TaskName.translation: TranslationTask}
DEFAULT_BUDGET = Budget(minutes=30)


@dataclass(frozen=True)
class TrainingResult:
    """The outcome of a run. Both scores are `metric_name` on the held-out records."""

    summary: TrainingSummary  # Describes the exported checkpoint.
    metric_name: str
    base_score: float | None  # None for a run from scratch.
    score: float
    is_better: bool  # False only if the run did not improve on its base model.
    has_stopped_early: bool


class _Run(NamedTuple):
    """A new or resumed run that is ready to train."""

    trainer: Trainer
    manifest: RunManifest


def _prepare_corpus(options: RunOptions, run_directory: Path, hyperparameters: Hyperparameters) -> Corpus:
    """Copy the records under `options.paths` to `run_directory`, and open them as a corpus."""
    task_class = TASK_CLASS_BY_NAME[options.task]
    files = find_files(options.paths, task_class.file_suffixes)
    data_weights = read_data_weights(options.data_weights)

    def read_records(file: Path) -> Iterator[GroupedRecord]:
        try:
            yield from task_class.read_records(file, options.encoding)
        except NotTextError as error:
            if file in options.paths or not task_class.skips_non_text_files:
                raise
            tqdm.write(f"Skipping the rest of a file: {error}")

    held_out_count = task_class.held_out_record_count
    if hyperparameters.most_drift:
        held_out_count //= 3  # Fine-tuning validates far more often.
    files_with_progress = tqdm(files, "Reading", leave=False, disable=None)
    write_corpus(run_directory, files_with_progress, read_records, data_weights, held_out_count)
    return Corpus(run_directory, hyperparameters.seed)


def _initialize_model(task: Task, corpus: Corpus, base_model: ModelDirectory | None, teacher_name: str | None) -> Model:
    """Return a model with the weights of `base_model`, or else random weights and the unigram bias of `corpus`."""
    model = build_model(task.config)
    if base_model:
        load_weights(base_model, model)
    else:
        token_counts = task.count_target_tokens(corpus) + 0.1
        model.vocabulary.bias.data = (token_counts / token_counts.mean()).log()
    if teacher_name:
        tqdm.write(f"Embedding the vocabulary with {teacher_name}")
        embeddings = compute_teacher_embeddings(teacher_name, task.tokenizer)
        model.vocabulary.weight.data = project_embeddings(embeddings, task.config.width)
    return model


def _start_run(options: RunOptions, run_directory: Path, budget: Budget, device: str) -> _Run:
    """Write the corpus, the tokenizer and the first checkpoint of a new run to `run_directory`."""
    task_class = TASK_CLASS_BY_NAME[options.task]
    base_model = options.open_base_model()
    config, hyperparameters = options.resolve_settings(base_model)
    (run_directory / BEST_CHECKPOINT_FILE).unlink(missing_ok=True)  # A killed start may have left one.
    corpus = _prepare_corpus(options, run_directory, hyperparameters)
    if base_model:
        base_model.verify_checksums()
        tokenizer = base_model.load_tokenizer()
    else:
        tqdm.write("Training the tokenizer")
        lines = task_class.iterate_tokenizer_lines(corpus.sample_records(task_class.tokenizer_record_count))
        tokenizer = SentencePieceTokenizer.train(lines, config.vocabulary, task_class.control_tokens)
    write_file_atomically(run_directory / tokenizer.file, tokenizer.serialized)
    config = replace(config, vocabulary=len(tokenizer))
    task = task_class(config, tokenizer, run_directory)
    torch.manual_seed(hyperparameters.seed)
    model = _initialize_model(task, corpus, base_model, options.warm_start)
    task.prepare_auxiliary_data(corpus, device)
    if base_model and hyperparameters.most_drift:
        save_reference_model(task, model, base_model.path)
    trainer = Trainer(task, model, corpus, hyperparameters, device)
    manifest = RunManifest(config, hyperparameters, options.serialize_specified_options(), budget)
    if base_model:
        # The base model is the first best checkpoint, so the result never has a higher validation loss.
        trainer.run_validation()
        base_score = task.evaluate_model(base_model.path, corpus).score
        manifest = replace(manifest, base_score=base_score, base_calibration=base_model.calibration)
    trainer.save_state()
    return _Run(trainer, manifest)


def _resume_run(options: RunOptions, run_directory: Path, budget: Budget | None, device: str) -> _Run:
    """Restore the run in `run_directory`, which must match `options`. A `budget` replaces the stored one."""
    manifest = RunManifest.load(run_directory / RUN_FILE)
    config = manifest.config
    if config.task != options.task:
        raise SeqassistError(f"{run_directory.parent} contains a {config.task} run, not a {options.task} run")
    for name, value in options.serialize_specified_options().items():
        if value != manifest.specified_options.get(name):
            raise SeqassistError(
                f"--resume cannot change the run's {name}: omit that option, or start a new run with --from"
            )
    task = TASK_CLASS_BY_NAME[options.task](
        config, ModelDirectory(run_directory, config).load_tokenizer(), run_directory
    )
    corpus = Corpus(run_directory, manifest.hyperparameters.seed)
    trainer = Trainer(task, build_model(config), corpus, manifest.hyperparameters, device)
    claim_run_directory(run_directory)
    trainer.restore_state()
    if budget and budget != manifest.budget:
        if trainer.get_spent_fraction(budget) >= 1:
            raise SeqassistError(
                f"this run has already done {trainer.progress.step} steps in {trainer.progress.seconds / 60:.1f} "
                "minutes: --steps and --minutes are totals, so specify a larger value"
            )
        manifest = replace(manifest, budget=budget)
    return _Run(trainer, manifest)


def _open_run(options: RunOptions, run_directory: Path, budget: Budget | None, device: str) -> _Run:
    """Resume the run in `run_directory` if there is one, and otherwise start a new run."""
    if (run_directory / RUN_FILE).exists():
        return _resume_run(options, run_directory, budget, device)
    claim_run_directory(run_directory)
    try:
        return _start_run(options, run_directory, budget or DEFAULT_BUDGET, device)
    except BaseException:
        release_run_directory(run_directory)
        raise


def _export_best_checkpoint(run: _Run, output_directory: Path) -> TrainingResult:
    """Export the best checkpoint of `run` to `output_directory`, evaluate it, and record the result in its config."""
    trainer, manifest = run
    task = trainer.task
    summary = TrainingSummary(**load_checkpoint(task.run_directory / BEST_CHECKPOINT_FILE, trainer.model))
    tqdm.write("Exporting the model")
    metadata: dict[str, object] = {"training": asdict(summary)}
    if manifest.base_calibration:
        metadata["calibration"] = manifest.base_calibration
    # Checked again, because files can appear during a long run.
    check_export_targets(output_directory, task.run_directory / RUN_FILE)
    exported_config = export_model(trainer.model.cpu(), task.tokenizer, output_directory, metadata)
    score, calibration = task.evaluate_model(output_directory, trainer.corpus)
    base_score = manifest.base_score
    is_better = base_score is None or (summary.steps > 0 and bool(task.is_better(score, base_score)))
    if calibration:
        exported_config["calibration"] = calibration
    exported_config["training"] = {**asdict(summary), "is_better": is_better}
    write_file_atomically(output_directory / CONFIG_FILE, encode_json(exported_config))
    return TrainingResult(summary, task.metric_name, base_score, score, is_better, trainer.has_stopped_early)


def _check_output_directory(options: RunOptions, output_directory: Path, resume: bool) -> None:
    """Raise if a run in `output_directory` could overwrite a file that it did not write. This writes nothing."""
    run_directory = output_directory / RUN_DIRECTORY
    if (run_directory / RUN_FILE).exists():
        if not resume:
            raise SeqassistError(
                f"{output_directory} already contains a run: add --resume to continue it, or choose another --out"
            )
        check_export_targets(output_directory, run_directory / RUN_FILE)
        return
    if not (resume and is_abandoned_run(output_directory)):
        require_empty_directory(output_directory)
    if resume and not run_directory.exists():
        raise SeqassistError(f"{output_directory} contains no run to resume")
    if not options.paths:
        raise SeqassistError("specify the files or directories to train on")
    for path in options.paths:
        if path.resolve().is_relative_to(run_directory.resolve()):
            raise SeqassistError(f"{path} is in {run_directory}, where the run writes: choose another --out")


def train_model(
    options: RunOptions,
    output_directory: Path,
    budget: Budget | None,
    resume: bool = False,
    thread_count: int | None = None,
    device: str | None = None,
) -> TrainingResult:
    """Train the model that `options` describes until `budget` is spent, and export it to `output_directory`.

    `resume` continues the run in that directory. Without `budget`, a resumed run keeps its own and a new run gets
    `DEFAULT_BUDGET`. Without `device`, a GPU is used if one is available.
    """
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    check_device(device)
    _check_output_directory(options, output_directory, resume)
    configure_thread(thread_count)
    run_directory = output_directory / RUN_DIRECTORY
    run_directory.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(run_directory / LOCK_FILE, timeout=0):
            run = _open_run(options, run_directory, budget, device)
            # The manifest is written after the first checkpoint, so its presence means that the run can be resumed.
            run.manifest.save(run_directory / RUN_FILE)
            run.trainer.run_training(run.manifest.budget)
            return _export_best_checkpoint(run, output_directory)
    except filelock.Timeout:
        raise SeqassistError(f"another process is training in {output_directory}") from None
