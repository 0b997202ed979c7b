"""The exceptions whose messages are shown to the user."""

from collections.abc import Iterator
from contextlib import contextmanager


class SeqassistError(Exception):
    """An invalid input, setting or model. The message is one line that names the cause."""


class MissingExtraError(SeqassistError):
    """An optional dependency is not installed. The message names the extra and the command that installs it."""


@contextmanager
def require_extra(extra: str, purpose: str) -> Iterator[None]:
    """Convert a `ModuleNotFoundError` in the block to a `MissingExtraError` that says `purpose` requires `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} requires {error.name}, from the `{extra}` extra: "
            f"run `pip install '.[{extra}]'` in the seqassist checkout"
        ) from None
