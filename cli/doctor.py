"""The `doctor` command, which reports the installed versions and checks that both models run."""

import platform
import time
from pathlib import Path
from typing import Annotated

import typer

from seqassist.cli import console_io
from seqassist.cli.arguments import expand_paths
from seqassist.cli.options import DeviceOption
from seqassist.engine.errors import SeqassistError
from seqassist.engine.options import Device, TaskName

LIBRARIES = ("onnxruntime", "numpy", "sentencepiece", "pygls", "torch")
SAMPLE_PREFIX = "For more informa"
SAMPLE_SENTENCE = "I am a student."


def _get_version(library: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "not installed"


def _describe_cuda_support() -> str:
    from seqassist.engine.runtime import check_device

    try:
        check_device(Device.cuda.value)
    except SeqassistError as error:
        return str(error)
    return "CUDA is available"


def _run_sample(task: TaskName, directory: Path | None, device: str) -> str:
    from seqassist.engine import Completer, Translator

    start_time = time.perf_counter()
    if task is TaskName.completion:
        result = f"{SAMPLE_PREFIX}[{Completer(directory, device=device).complete(SAMPLE_PREFIX)}]"
    else:
        result = f"{SAMPLE_SENTENCE} → {Translator(directory, device=device).translate(SAMPLE_SENTENCE).translation}"
    return f"{result}  ({time.perf_counter() - start_time:.2f} s with loading)"


def check_installation(
    model_directories: Annotated[
        list[Path] | None, typer.Option("--model", metavar="DIR", help="A model directory to check.")
    ] = None,
    device: DeviceOption = Device.cpu,
) -> None:
    """Print versions, models and device, and run one completion and one translation."""
    from seqassist.engine.storage import ModelDirectory, get_user_models_directory, group_directories_by_task
    from seqassist.engine.version import VERSION

    rows = [["seqassist", VERSION], ["Python", f"{platform.python_version()} on {platform.platform()}"]]
    rows += [[library, _get_version(library)] for library in LIBRARIES]
    rows += [
        ["device", f"{device.value} ({_describe_cuda_support()})"],
        ["your models", str(get_user_models_directory())],
    ]
    directories = group_directories_by_task(expand_paths(model_directories))
    has_failed = False
    for task in TaskName:
        try:
            directory = ModelDirectory.open_for_task(task, directories.get(task))
            rows.append([f"{task} model", f"{directory.config.architecture} in {directory.path}"])
            rows.append([task, _run_sample(task, directory.path, device.value)])
        except SeqassistError as error:
            rows.append([task, f"FAILED: {error}"])
            has_failed = True
    console_io.print_table(rows)
    raise typer.Exit(int(has_failed))
