"""Helpers for the two architecture comparisons: resumable training runs, and a plot of their validation loss."""

import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

SEQASSIST_COMMAND = [sys.executable, "-m", "seqassist.cli"]


def run_training(output_directory: Path, *arguments: object, **settings: object) -> Path:
    """Run `seqassist train` with `arguments` and the `--set` overrides in `settings`, and return `output_directory`.

    A finished run is reused, and an interrupted run is resumed.
    """
    if not (output_directory / "config.json").exists():
        options = [*(f"--set={name}={value}" for name, value in settings.items()), "--out", output_directory]
        resume_options = ["--resume"] if (output_directory / "training").exists() else []
        subprocess.run([*SEQASSIST_COMMAND, "train", *map(str, [*arguments, *options, *resume_options])], check=True)
    return output_directory


def plot_validation_loss(directories: dict[str, Path], file: Path) -> None:
    """Plot the validation loss of each run in `directories`, labelled by its key, and save the image to `file`."""
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, directory in directories.items():
        events = EventAccumulator(str(directory / "training/logs")).Reload().Scalars("loss/validation")
        axes.plot([event.step for event in events], [event.value for event in events], marker="o", label=name)
    axes.set(xlabel="Step", ylabel="Validation loss, nats per token")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(file, dpi=110, metadata={"Software": None})
