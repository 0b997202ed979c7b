"""The entry point. Each command imports its dependencies lazily, so that `--help` and the server start quickly."""

import os
import sys
from typing import Annotated, NoReturn

import typer

from seqassist.cli import console_io, doctor, inference_commands, model_commands, translate_command
from seqassist.engine.errors import MissingExtraError, SeqassistError

EXIT_STATUS_FAILURE = 1
EXIT_STATUS_USAGE_ERROR = 2
EXIT_STATUS_MISSING_EXTRA = 3  # the VS Code extension offers to install it
EXIT_STATUS_INTERRUPTED = 130

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from seqassist.engine.version import VERSION

        print(f"seqassist {VERSION}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def prepare_command(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Offline ghost text and aligned English-to-Japanese translation for editors."""
    if not context.invoked_subcommand:
        print(context.get_help())
    elif context.invoked_subcommand not in ("train", "models"):
        # NumPy's matrix products are small here, and its BLAS threads would busy-wait against the model's threads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


app.command("serve")(inference_commands.start_server)
app.command("complete")(inference_commands.complete_text)
app.command("generate")(inference_commands.generate_text)
app.command("translate")(translate_command.translate_text)
app.command("align")(inference_commands.align_pairs)
app.command("evaluate")(inference_commands.evaluate_model)
app.command("train")(model_commands.train)
app.command("doctor")(doctor.check_installation)
models_app = typer.Typer(help="List and import models.", no_args_is_help=False, rich_markup_mode=None)
models_app.command("list")(model_commands.list_models)
models_app.command("import")(model_commands.import_model)
app.add_typer(models_app, name="models")


def _run_command() -> int | None:
    """Run the command in `sys.argv`, flush its output, and return its exit status."""
    if sys.stdout is None:
        raise SeqassistError("standard output is closed")
    try:
        # Typer would expand variables, `~` and wildcards in every argument on Windows, text included.
        return app(prog_name="seqassist", standalone_mode=False, windows_expand_args=False)
    finally:
        console_io.flush_output()


def _exit_with_error(message: str, status: int) -> NoReturn:
    if sys.stderr:
        print("seqassist:", " ".join(message.split()), file=sys.stderr)
    sys.exit(status)


def main() -> None:
    """Run the program. An error becomes one line on standard error and a non-zero exit status."""
    console_io.configure_utf8_output()
    try:
        sys.exit(_run_command())
    except typer.Abort:
        sys.exit(EXIT_STATUS_INTERRUPTED)
    except typer.TyperException as error:
        _exit_with_error(error.format_message(), EXIT_STATUS_USAGE_ERROR)
    except MissingExtraError as error:
        _exit_with_error(str(error), EXIT_STATUS_MISSING_EXTRA)
    except SeqassistError as error:
        _exit_with_error(str(error), EXIT_STATUS_FAILURE)
    except BrokenPipeError:
        sys.exit(EXIT_STATUS_FAILURE)  # the reader closed the pipe deliberately, as `head` does
    except OSError as error:
        message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        _exit_with_error(message, EXIT_STATUS_FAILURE)
