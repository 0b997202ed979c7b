"""Decodes input, and reports input that is not text in the expected encoding."""

import io

from seqassist.engine.errors import SeqassistError

BOM = "\ufeff"
DEFAULT_ENCODING = "UTF-8"
ENCODING_HINT = "specify its encoding with --encoding, such as cp932 (Shift_JIS), utf-16, or utf-16-le if it has no BOM"


class NotTextError(SeqassistError):
    """A file or stream cannot be read as text."""


def create_decoding_error(source: object, encoding: str | None) -> NotTextError:
    """Return the error for `source`, a path or a stream's name, that is not text in `encoding`."""
    return NotTextError(f"{source} is not {encoding or DEFAULT_ENCODING} text: {ENCODING_HINT}")


def check_encoding(encoding: str) -> None:
    """Raise unless `encoding` names one of Python's text encodings."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError, ValueError:
        raise SeqassistError(
            f"--encoding {encoding!r} is not a known text encoding: use a name such as utf-8, cp932, euc-jp or utf-16"
        ) from None


def check_text(text: str, source: object, encoding: str | None) -> None:
    """Raise if `text`, decoded from `source` as `encoding`, has a NUL, as UTF-16 does when read as UTF-8."""
    if "\0" in text:
        raise create_decoding_error(source, encoding)


def decode_text(content: bytes, source: object, encoding: str | None) -> str:
    """Return `content` decoded as `encoding`, by default UTF-8, without a BOM. Errors name `source`."""
    try:
        text = content.decode(encoding or DEFAULT_ENCODING)
    except UnicodeError:
        raise create_decoding_error(source, encoding) from None
    check_text(text, source, encoding)
    return text.removeprefix(BOM)
