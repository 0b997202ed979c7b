"""Distinguishes Python docstrings from the other triple-quoted strings that Pygments classifies as docstrings."""

import re

from seqassist.engine.prose.positions.lines import find_line_end, get_indent_width, iterate_lines_upward

_HEADER_PATTERN = re.compile(r"\s*(?:async\s+)?(?:def|class)\s")
_HEADER_END_PATTERN = re.compile(r":\s*(?:#.*)?$")
_STATEMENT_END_PATTERN = re.compile(r"\s*(?:#.*)?")


def is_docstring(source: str, start: int, end: int) -> bool:
    """Return whether the string from `start` to `end` of `source` is the first statement of a module or definition."""
    is_closed = source.endswith(('"""', "'''"), start + 3, end)  # a bounded region may end inside the string
    if is_closed and not _STATEMENT_END_PATTERN.fullmatch(source, end, find_line_end(source, end)):
        return False
    first_line, *lines_above = (line.text for line in iterate_lines_upward(source, start))
    code_lines = [line for line in lines_above if line.strip() and not line.lstrip().startswith("#")]
    if not code_lines:
        return True
    indent = get_indent_width(first_line)
    outer_lines = (line for line in code_lines if get_indent_width(line) < indent and line.lstrip()[0] not in ")]")
    return bool(_HEADER_END_PATTERN.search(code_lines[0]) and _HEADER_PATTERN.match(next(outer_lines, "")))
