"""Reads the input of the commands, and formats their output."""

import io
import json
import os
import re
import sys
from typing import TYPE_CHECKING, BinaryIO

from seqassist.engine.errors import SeqassistError
from seqassist.engine.text import decode_text

if TYPE_CHECKING:
    from seqassist.engine.translation import Notice, Translation

_MAX_EXCERPT_CHARACTERS = 80
_DESCRIPTION_BY_NOTICE_KIND = {
    "doubtful": "doubtful translation",
    "too long": "left in English (too long)",
    "unsafe": "left in English (unsafe to write here)",
}


def configure_utf8_output() -> None:
    """Write UTF-8 to standard output and error. A pipe on Windows would get a code page with no Japanese."""
    # Under an ASCII locale, a path's bytes are held as surrogates, and must be written back unchanged.
    errors = "backslashreplace" if sys.getfilesystemencoding() == "utf-8" else "surrogateescape"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)


def flush_output() -> None:
    """Flush standard output. A failure raises OSError once, and not again when the interpreter exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def write_verbatim(text: str) -> None:
    """Write `text` to standard output as UTF-8, without converting its line ends."""
    sys.stdout.buffer.write(text.encode())


def print_diagnostic(message: str) -> None:
    """Print `message` to standard error, if it is open, as one line without control characters."""
    if sys.stderr:
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", message), file=sys.stderr)


def print_notice(name: str, notice: Notice) -> None:
    """Print `notice` about the input `name` as a `name:line: description: excerpt` diagnostic."""
    excerpt = notice.english[:_MAX_EXCERPT_CHARACTERS] + "..." * (len(notice.english) > _MAX_EXCERPT_CHARACTERS)
    print_diagnostic(f"{name}:{notice.line}: {_DESCRIPTION_BY_NOTICE_KIND[notice.kind]}: {excerpt}")


def get_input_name(argument: str | None) -> str:
    """Return the name in diagnostics of the TEXT `argument`, or of standard input if it is None."""
    return "<stdin>" if argument is None else "<text>"


def get_standard_input() -> BinaryIO:
    """Return the binary stream of standard input. Raise `SeqassistError` if it is closed."""
    if sys.stdin is None:
        raise SeqassistError("standard input is closed: give TEXT as an argument")
    return sys.stdin.buffer


def read_input(argument: str | None, split_lines: bool, encoding: str | None = None) -> list[str]:
    """Return `argument`, or else standard input decoded as `encoding`, as one item or with `split_lines` as lines."""
    text = decode_text(get_standard_input().read(), "standard input", encoding) if argument is None else argument
    lines = re.split("\r\n?|\n", text)
    if not lines[-1]:
        lines.pop()
    return lines if split_lines else ["\n".join(lines)]


def show_progress(done_count: int, total_count: int, prefix: str = "") -> None:
    """Show `prefix` and `done_count` of `total_count` if standard error is a terminal. The last call erases them."""
    if sys.stderr and sys.stderr.isatty():
        line = f"{prefix}{done_count} of {total_count} sentences"
        print(line if done_count < total_count else " " * len(line), end="\r", file=sys.stderr, flush=True)


def format_json(translation: Translation) -> str:
    """Return `translation` as one line of JSON."""
    return json.dumps(translation.as_json(), ensure_ascii=False)


def format_word_pairs(translation: Translation) -> str:
    """Return the aligned words of `translation` as `english=japanese` pairs on one line."""
    english = translation.source
    japanese = translation.translation
    return "  ".join(
        f"{english[slice(*link.source)]}={japanese[slice(*link.target)]}" for link in translation.alignment
    )


def print_table(rows: list[list[str]]) -> None:
    """Print `rows` with left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
