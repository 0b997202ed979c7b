"""The `translate` command: its options, and which of them go together."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seqassist.cli import console_io
from seqassist.cli.arguments import expand_path
from seqassist.cli.options import (
    DeviceOption,
    EncodingOption,
    JsonOption,
    ModelOption,
    OptionalTextArgument,
    ThreadCountOption,
)
from seqassist.engine.options import Device

if TYPE_CHECKING:
    from seqassist.engine.translation import Translator

_DOCUMENT_OPTIONS = ("--input", "--format", "--bilingual")
_CONFLICTS_BY_OPTION = {
    "TEXT": ("--input",),
    "--lines": _DOCUMENT_OPTIONS,
    "--json": _DOCUMENT_OPTIONS,
    "--heatmap": _DOCUMENT_OPTIONS,
}
_REQUIREMENT_BY_OPTION = {"--output": "--input", "--force": "--output"}


def _validate_format(name: str | None) -> str | None:
    if name is not None:
        from seqassist.engine.prose import check_format_name

        check_format_name(name)
    return name


def _validate_combination(value_by_option: Mapping[str, object]) -> None:
    """Raise a usage error if the options that are given in `value_by_option` do not go together."""
    options = [option for option, value in value_by_option.items() if value not in (None, False)]
    for option in options:
        for conflict in _CONFLICTS_BY_OPTION.get(option, ()):
            if conflict in options:
                raise typer.TyperException(f"{option} cannot be used with {conflict}")
        if (requirement := _REQUIREMENT_BY_OPTION.get(option)) and requirement not in options:
            raise typer.TyperException(f"{option} needs {requirement}")


def _print_translations(
    translator: Translator, sources: list[str], input_name: str, as_json: bool, heatmap_path: Path | None
) -> None:
    """Print the translation of each of `sources`, which are the lines or the whole of the input `input_name`."""
    from seqassist.engine.translation import NoticeKind, render_heatmap

    translations = translator.translate_all(sources, console_io.show_progress)
    if heatmap_path:
        heatmap_path.write_text(render_heatmap(translations), encoding="utf-8")
    for index, translation in enumerate(translations):
        print(console_io.format_json(translation) if as_json else translation.translation)
        for notice in translation.notices:
            if notice.kind != NoticeKind.DOUBTFUL:
                console_io.print_notice(input_name, replace(notice, line=index + notice.line))


def translate_text(
    text: OptionalTextArgument = None,
    input_path: Annotated[
        Path | None,
        typer.Option("--input", metavar="PATH", callback=expand_path, help="A file or directory to translate."),
    ] = None,
    output_path: Annotated[
        Path | None,
        typer.Option(
            "--output", metavar="PATH", callback=expand_path, help="Where to write it. [default: standard output]"
        ),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            callback=_validate_format,
            help="The input format, such as markdown, rst or python. [default: from the file name]",
        ),
    ] = None,
    bilingual: Annotated[bool, typer.Option("--bilingual", help="Keep the English before its translation.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Let --output overwrite existing files.")] = False,
    split_lines: Annotated[bool, typer.Option("--lines", help="Print one result for each input line.")] = False,
    as_json: JsonOption = False,
    heatmap_path: Annotated[
        Path | None,
        typer.Option("--heatmap", metavar="FILE.svg", callback=expand_path, help="Also write an attention heatmap."),
    ] = None,
    encoding: EncodingOption = None,
    model_directory: ModelOption = None,
    thread_count: ThreadCountOption = None,
    device: DeviceOption = Device.cpu,
) -> None:
    """Translate TEXT, standard input, a file or a directory from English to Japanese."""
    _validate_combination(
        {
            "TEXT": text,
            "--input": input_path,
            "--output": output_path,
            "--format": language,
            "--bilingual": bilingual,
            "--force": force,
            "--lines": split_lines,
            "--json": as_json,
            "--heatmap": heatmap_path,
        }
    )
    from seqassist.cli.document_translation import DocumentCommand
    from seqassist.engine.translation import Translator

    if text and Path(text).is_file():
        console_io.print_diagnostic(f"seqassist: translating the text {text!r}. For the file, use --input {text}")
    load_translator = partial(Translator, model_directory, thread_count, device.value)
    command = DocumentCommand(load_translator, language, encoding, bilingual, force)
    if input_path and input_path.is_dir():
        if not output_path:
            raise typer.TyperException(f"--input {input_path} is a directory, which needs --output")
        if language:
            raise typer.TyperException("--format cannot be used with a directory: each file's name gives its format")
        command.translate_directory(input_path, output_path)
    elif input_path:
        command.translate_file(input_path, output_path)
    elif language or bilingual:
        command.translate_text(text)
    else:
        translator = load_translator()
        sources = console_io.read_input(text, split_lines, encoding)
        _print_translations(translator, sources, console_io.get_input_name(text), as_json, heatmap_path)
