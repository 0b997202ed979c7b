"""Formats errors for the editor and the log. Both can be stored, so the result contains no document text."""

import traceback
from pathlib import Path

from seqassist.engine.errors import SeqassistError

MAX_FRAME_COUNT = 3


def format_error(error: BaseException) -> str:
    """Return the message of a `SeqassistError`, or only the type and source location of any other `error`.

    Only the messages of `SeqassistError` are known not to quote their input.
    """
    if isinstance(error, SeqassistError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-MAX_FRAME_COUNT:]
    locations = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]
    return f"internal error: {type(error).__name__} at {' > '.join(locations)}"
