"""Detects a caret inside the code fence of a comment, with a bounded scan and without a lexer."""

import re

from seqassist.engine.prose.positions.lines import CONTEXT_RADIUS_CHARACTERS, iterate_lines_upward
from seqassist.engine.prose.source.comment_conventions import find_example_closer

_MARKER_PATTERN = re.compile(r"[ \t]*(//[/!]?|#'?|--+|;+|%+|\*(?!/)|)")
_BLOCK_DELIMITER_PATTERN = re.compile(r"""\"\"\"|'''|^\s*/\*|\*/\s*$""")


def is_in_comment_fence(source: str, offset: int, lexer_name: str) -> bool:
    """Return whether `offset` of `source`, which is in a comment in the language `lexer_name`, is in a code fence."""
    if source.find("```", max(offset - CONTEXT_RADIUS_CHARACTERS, 0), offset) < 0:
        return False
    closer = None
    for text in _read_comment_up_to(source, offset):
        if closer is None:
            closer = find_example_closer(text, lexer_name)
        elif re.search(closer, text):
            closer = None
    return closer is not None


def _read_comment_up_to(source: str, offset: int) -> list[str]:
    """Return the lines of the comment before `offset` of `source` without markers; none if its start is too far."""
    texts: list[str] = []
    caret_marker = None
    for line in iterate_lines_upward(source, offset):
        _, marker, text = _MARKER_PATTERN.split(line.text, maxsplit=1)
        if caret_marker is None:
            caret_marker = marker
        is_block_boundary = caret_marker in ("", "*") and _BLOCK_DELIMITER_PATTERN.search(line.text)
        if is_block_boundary or (caret_marker and marker != caret_marker):
            return texts[::-1]
        texts.append(text if caret_marker else line.text)
        if line.start == 0:
            return texts[::-1]
    return []
