"""The commands that train, import and list models."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seqassist.cli import console_io
from seqassist.cli.arguments import expand_path, expand_paths
from seqassist.cli.options import EncodingOption, ThreadCountOption
from seqassist.engine.errors import require_extra
from seqassist.engine.options import Device, TaskName

if TYPE_CHECKING:
    from seqassist.engine.storage import ModelSummary

ARCHITECTURE_HELP = "lstm-transformer, transformer or lstm; transformer-lstm or gru-attention."

OutputDirectory = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", callback=expand_path, help="The model directory to create.")
]


def _print_models_setting(model_directory: Path) -> None:
    value = json.dumps([str(model_directory.resolve())], ensure_ascii=False)
    print(f'To enable it, set "seqassist.models": {value}')


def train(
    task: TaskName,
    paths: Annotated[list[Path] | None, typer.Argument(help="Files or directories to train on.")] = None,
    output_directory: OutputDirectory = None,
    minutes: Annotated[
        float | None, typer.Option("--minutes", metavar="M", help="Total minutes of training. [default: 30]")
    ] = None,
    steps: Annotated[
        int | None, typer.Option("--steps", min=1, metavar="N", help="Total steps, instead of --minutes.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue or extend the run in --out.")] = False,
    architecture: Annotated[str | None, typer.Option("--arch", metavar="A", help=ARCHITECTURE_HELP)] = None,
    base_model: Annotated[str | None, typer.Option("--from", metavar="bundled|DIR", help="Fine-tune a model.")] = None,
    continue_pretraining: Annotated[
        bool, typer.Option("--general", help="With --from: continue pretraining instead of fine-tuning.")
    ] = False,
    teacher_name: Annotated[
        str | None,
        typer.Option("--warm-start", metavar="NAME", help="Initialize the embeddings from a Hugging Face model."),
    ] = None,
    data_weights_file: Annotated[
        Path | None, typer.Option("--data-weights", metavar="FILE", help="TOML sampling weights by file name.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a model dimension or a hyperparameter.")
    ] = None,
    encoding: EncodingOption = None,
    threads: ThreadCountOption = None,
    device: Annotated[
        Device | None, typer.Option("--device", help="The device to train on. [default: a GPU if there is one]")
    ] = None,
) -> None:
    """Train a model on documents or on sentence pairs."""
    from seqassist.engine.storage import get_default_output_directory

    with require_extra("train", "training"):
        from seqassist.engine.training import Budget, RunOptions, configure_process

        configure_process()
        from seqassist.engine.training import train_model  # This import loads torch.

    budget = Budget(minutes, steps) if minutes is not None or steps else None
    options = RunOptions(
        task=task.value,
        paths=expand_paths(paths),
        architecture=architecture,
        start_from=base_model,
        warm_start=teacher_name,
        data_weights=expand_path(data_weights_file),
        settings={key: value for key, _, value in (setting.partition("=") for setting in settings or [])},
        general=continue_pretraining,
        encoding=encoding,
    )
    output_directory = output_directory or get_default_output_directory(task.value, resume)
    result = train_model(options, output_directory, budget, resume, threads, device and device.value)
    if result.has_stopped_early:
        print("Stopped early, because the validation loss no longer improved.")
    print(f"Wrote {output_directory}, from step {result.summary.steps}")
    comparison = "" if result.base_score is None else f"{result.base_score:.3f} before, now "
    print(f"Held-out {result.metric_name}: {comparison}{result.score:.3f}")
    if result.is_better:
        _print_models_setting(output_directory)
    else:
        print("The result is no better than the base model, so keep using that one. More text may help.")


def import_model(
    source: Annotated[str, typer.Argument(metavar="NAME|DIR", help="A Hugging Face model, or its directory.")],
    output_directory: OutputDirectory = None,
) -> None:
    """Convert a Llama-family checkpoint to a completion model."""
    from seqassist.engine.storage import get_default_output_directory

    with require_extra("train", "importing"):
        from seqassist.engine.conversion import import_llama_model

        output_directory = output_directory or get_default_output_directory(Path(source).resolve().name)
        import_llama_model(source, output_directory, print)
    print(f"Wrote {output_directory}")
    _print_models_setting(output_directory)


def _format_model_row(summary: ModelSummary) -> list[str]:
    config = summary.config
    model_columns = [config.task, config.architecture] if config else ["-", "-"]
    size = "-" if summary.weights_bytes is None else f"{summary.weights_bytes / 1e6:.0f} MB"
    training = f"{summary.step_count} steps" if summary.status == "trained" else summary.status
    return [*model_columns, size, training, str(summary.path)]


def list_models() -> None:
    """Show the bundled models and those in your data directory."""
    from seqassist.engine.storage import describe_models

    console_io.print_table(
        [["TASK", "ARCHITECTURE", "SIZE", "TRAINING", "DIRECTORY"], *map(_format_model_row, describe_models())]
    )
