"""Edits of a document, and the reasons to refuse them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Refusal(StrEnum):
    """Why a translation is not inserted."""

    NOT_PROSE = "notProse"
    UNSAFE = "unsafe"
    DUPLICATE = "duplicate"


@dataclass(frozen=True)
class Edit:
    """Replaces `length` characters at `offset` of the unedited source with `text`. An insertion has length 0."""

    offset: int
    text: str
    length: int = 0


def apply_edits(source: str, start: int, end: int, edits: Sequence[Edit]) -> str:
    """Return `source[start:end]` with `edits`, which are in ascending order and inside that range."""
    parts = []
    for edit in edits:
        parts += [source[start : edit.offset], edit.text]
        start = edit.offset + edit.length
    return "".join(parts) + source[start:end]
