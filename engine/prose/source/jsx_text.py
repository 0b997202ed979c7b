"""Finds the text between JSX tags, which Pygments reads as JavaScript."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from seqassist.engine.prose.positions.lines import CONTEXT_RADIUS_CHARACTERS, find_line_start
from seqassist.engine.text.spans import Span

JSX_LEXER_NAMES = ("JSX", "TSX", "JavaScript")


class _Mode(Enum):
    CODE = auto()
    TAG = auto()
    TEXT = auto()


_SKIPPED = r"""//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`?"""
# An element starts where an operand can, which excludes comparisons and type arguments.
_ELEMENT_START = r"(?:^|[(=?:&|,{\[>]|\breturn)[ \t]*+<(?=>|[A-Za-z][\w.-]*+(?:\s(?!extends\b)|/>|>(?!\()))"
_PATTERN_BY_MODE = {
    _Mode.CODE: re.compile(rf"{_SKIPPED}|{_ELEMENT_START}|[{{}}]", re.M),
    _Mode.TAG: re.compile(r""""[^"]*"|'[^']*'|\{|/?>"""),
    _Mode.TEXT: re.compile(r"</[\w.-]*\s*>|[<{]|\Z"),
}
_INLINE_MARKUP_PATTERN = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|code|kbd|small|mark|abbr|su[bp]|Link)\b[^<>]*>|\{[^{}<>\r\n]{1,80}\}"
)
_BETWEEN_ELEMENTS_PATTERN = re.compile(r"(?<=>)\s*[\r\n]\s*(?=<\w)")


def iterate_text_spans(source: str, start: int, end: int) -> Iterator[Span]:
    """Yield the possibly empty spans of JSX text in `source`, scanning as code from `start` to `end`."""
    modes = [_Mode.CODE]
    while match := _PATTERN_BY_MODE[modes[-1]].search(source, start, end):
        token = match[0]
        if modes[-1] is _Mode.TEXT:
            yield start, match.start()
        if not token:
            return
        start = match.end()
        if token == "{":
            modes.append(_Mode.CODE)
        elif token == ">":
            modes[-1] = _Mode.TEXT
        elif token in ("}", "/>") or token.startswith("</"):
            del modes[max(len(modes) - 1, 1) :]
        elif token.endswith("<") and not token.startswith(("/", "`")):
            modes += [_Mode.CODE, _Mode.TAG] if token.startswith("{") else [_Mode.TAG]


def is_jsx_text(source: str, offset: int) -> bool:
    """Return whether a word typed at `offset` of `source` would be JSX text."""
    return any(end == offset for _, end in iterate_text_spans(source, _find_scan_start(source, offset), offset))


def find_jsx_paragraph(source: str, offset: int) -> Span | None:
    """Return the span of the JSX text at `offset` of `source`, with its inline elements and expressions, or None."""
    runs: list[Span] = []
    for start, end in iterate_text_spans(source, _find_scan_start(source, offset), offset + CONTEXT_RADIUS_CHARACTERS):
        if _BETWEEN_ELEMENTS_PATTERN.match(source, start):
            continue
        is_continuation = runs and _INLINE_MARKUP_PATTERN.fullmatch(source, runs[-1][1], start)
        runs.append((runs.pop()[0] if is_continuation else start, end))
    return next(((start, end) for start, end in runs if start <= offset < end), None)


def mask_jsx_text(text: str) -> str:
    """Return `text` with an underscore for each character of JSX text that would open a string or a comment."""
    parts = []
    position = 0
    for start, end in iterate_text_spans(text, 0, len(text)):
        parts += [text[position:start], re.sub(r"""['"`/]""", "_", text[start:end])]
        position = end
    return "".join(parts) + text[position:]


def _find_scan_start(source: str, offset: int) -> int:
    return find_line_start(source, max(offset - CONTEXT_RADIUS_CHARACTERS, 0))
