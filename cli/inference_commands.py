"""The commands that run a model. Their docstrings are the text of `--help`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seqassist.cli import console_io
from seqassist.cli.arguments import expand_paths
from seqassist.cli.options import (
    DeviceOption,
    EncodingOption,
    JsonOption,
    ModelOption,
    OptionalTextArgument,
    TextArgument,
    ThreadCountOption,
)
from seqassist.engine.options import Device, TaskName


def start_server(
    use_stdio: Annotated[bool, typer.Option("--stdio", help="Use standard input and output (the default).")] = True,
    model_directories: Annotated[
        list[Path] | None, typer.Option("--model", metavar="DIR", help="A model directory. Repeat for both tasks.")
    ] = None,
    device: DeviceOption = Device.cpu,
    thread_count: ThreadCountOption = None,
) -> None:
    """Run the language server."""
    from seqassist.server.main import run_server

    run_server(expand_paths(model_directories), thread_count or 0, device.value)


def complete_text(
    text: TextArgument,
    model_directory: ModelOption = None,
    thread_count: ThreadCountOption = None,
    device: DeviceOption = Device.cpu,
) -> None:
    """Print the most probable continuation of TEXT."""
    from seqassist.engine.completion import Completer

    print(Completer(model_directory, thread_count, device.value).complete(text))


def generate_text(
    text: TextArgument = "",
    token_count: Annotated[
        int, typer.Option("--tokens", min=1, metavar="N", help="The number of tokens to sample.")
    ] = 100,
    temperature: Annotated[
        float, typer.Option("--temperature", min=0, metavar="T", help="The sampling temperature. 0 is greedy.")
    ] = 0.8,
    seed: Annotated[int | None, typer.Option("--seed", min=0, metavar="S", help="Makes the output repeatable.")] = None,
    model_directory: ModelOption = None,
    thread_count: ThreadCountOption = None,
    device: DeviceOption = Device.cpu,
) -> None:
    """Print text sampled to follow TEXT."""
    from seqassist.engine.completion import Completer

    completer = Completer(model_directory, thread_count, device.value, phrases=False)
    for chunk in completer.generate(text, token_count, temperature, seed):
        print(chunk, end="", flush=sys.stdout.isatty())
    print()


def align_pairs(
    text: OptionalTextArgument = None,
    split_lines: Annotated[bool, typer.Option("--lines", help="One result for each input line (the default).")] = True,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
    model_directory: ModelOption = None,
    thread_count: ThreadCountOption = None,
    device: DeviceOption = Device.cpu,
) -> None:
    """Align the words of `english<TAB>japanese` lines, from TEXT or standard input."""
    from seqassist.engine.corpora import split_pair
    from seqassist.engine.translation import Translator

    translator = Translator(model_directory, thread_count, device.value)
    lines = console_io.read_input(text, split_lines=True, encoding=encoding)
    pairs = [split_pair(line, f"line {number}") if line.strip() else ("", "") for number, line in enumerate(lines, 1)]
    for pair in pairs:
        translation = translator.align(*pair)
        print(console_io.format_json(translation) if as_json else console_io.format_word_pairs(translation))


def evaluate_model(
    task: TaskName,
    paths: list[Path],
    encoding: EncodingOption = None,
    model_directory: ModelOption = None,
    thread_count: ThreadCountOption = None,
    device: DeviceOption = Device.cpu,
) -> None:
    """Measure a model on documents (bits per byte, perplexity) or on sentence pairs (chrF, BLEU)."""
    from seqassist.engine import Completer, Translator, evaluation

    paths = expand_paths(paths)
    if task is TaskName.completion:
        completer = Completer(model_directory, thread_count, device.value, phrases=False)
        metrics = evaluation.evaluate_completion(completer, evaluation.load_documents(paths, encoding))
    else:
        translator = Translator(model_directory, thread_count, device.value)
        metrics = evaluation.evaluate_translation(translator, evaluation.load_pairs(paths, encoding))
    for name, value in metrics.items():
        print(f"{name}: {value:.3f}")
