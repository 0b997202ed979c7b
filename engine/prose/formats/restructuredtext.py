"""Finds the prose in reStructuredText, including the roles and directives of Sphinx."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from seqassist.engine.prose.formats.scanned_format import ScannedFormat
from seqassist.engine.prose.positions.line_scanner import (
    ScannedLine,
    Token,
    TokenKind,
    create_boundary,
    create_cell_tokens,
    create_continuation_tokens,
    create_item_tokens,
)
from seqassist.engine.prose.positions.lines import NEWLINE, find_line_end, find_line_start, get_indent_width
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts
from seqassist.engine.prose.segmentation.inline_markup import BARE_URL

ADORNMENT = r"(?P<adornment>(?P<character>[!-/:-@\[-`{-~])(?P=character)++)"
ROLE = r"(?::[\w.+-]{1,30}){1,3}:"
_START = r"(?<![\w`\\*|])"  # inline markup starts and ends only at word boundaries
_END = r"(?![\w`*])"
_INLINE_RULES = (
    r"\s::(?=\s*$)|:(?<=::)(?=\s*$)",
    rf"{_START}``(?=\S)(?P<code>.{{1,1000}}?)(?<=\S)``{_END}",
    rf"{_START}:(?:ref|doc|term|download|any|numref):`(?P<text>[^`<]+?)\s<[^`<>]+>`",
    rf"{_START}{ROLE}`[^`<]+\s<(?P<code>[^`<>]+)>`",
    rf"{_START}:(?:emphasis|strong|dfn):`(?P<text>[^`]+)`",
    rf"{_START}{ROLE}`[~!]?(?P<code>[^`]+)`",
    rf"{_START}`<(?P<code>[^`<>]+)>`__?",
    rf"{_START}`(?=\S)(?P<text>[^`<\0]+?)(?:\s<[^`<>]+>)?`__?{_END}",
    rf"{_START}_?`(?=\S)(?P<code>[^`]+)`(?:{ROLE}|__?)?",
    r"\\(?P<literal>[!-~])|\\\s",
    r"\s?\[(?:\d+|\*|#[\w-]*|[A-Za-z][\w.-]*)\]_(?!\w)",
    rf"{_START}\|(?=\S)(?P<code>[^|]+)(?<=\S)\|_{{0,2}}(?!\w)",
    BARE_URL,
    r"(?<![\w.*-])(?P<token>[A-Za-z0-9]++(?:[-._+][A-Za-z0-9]++)*+__?)(?![\w*])",
    rf"{_START}\*\*(?=[^\s*])(?P<text>[^*]+)(?<=\S)\*\*{_END}",
    rf"{_START}\*(?=[^\s*])(?P<text>[^*]+)(?<=\S)\*{_END}",
)

_ADMONITIONS = "note|warning|tip|hint|important|caution|attention|danger|error|seealso|todo"
_TITLED_DIRECTIVES = "admonition|topic|sidebar|rubric|centered|contents|list-table|table|dropdown|card|grid-item-card"
_VERSION_DIRECTIVES = r"version-?(?:added|changed|removed)|deprecated(?:-removed)?"
_CONTAINER_DIRECTIVES = (  # their arguments are not prose, but their bodies are
    r"(?:\w+:)?(?:auto)?(?:function|class|method|classmethod|staticmethod|attribute|property|data|exception|module"
    r"|decorator|member|macro|type|var|struct|enum)|option|cmdoption|envvar|confval|describe|object|figure|only"
    r"|container|compound|epigraph|highlights|pull-quote|glossary|hlist|tabs?|tab-set|tab-item|group-tab|grid|ifconfig"
)
_DIRECTIVE_PATTERN = re.compile(
    rf"\.\. +(?:(?P<admonition>(?:{_ADMONITIONS}) ?::|(?:{_VERSION_DIRECTIVES})::(?: +(?:\d\S*|next))*|\[[\w#*.-]+\])"
    rf"|(?P<titled>(?:{_TITLED_DIRECTIVES})::)|(?P<container>(?:{_CONTAINER_DIRECTIVES})::))(?: +|$)",
    re.IGNORECASE,
)
_EXPLICIT_MARKUP_PATTERN = re.compile(r"(?:\.\.|__)\s")
_ADORNMENT_PATTERN = re.compile(rf"{ADORNMENT}\s*$")
_SIMPLE_BORDER_PATTERN = re.compile(r"=+(?: +=+)+\s*$")
_GRID_BORDER_PATTERN = re.compile(r"\+(?:[-=]+\+)+\s*$")
_GRID_CELL_PATTERN = re.compile(r"(?<=\|)[^|\n]+(?=\|)")
_SIMPLE_CELL_PATTERN = re.compile(r"\S+(?: \S+)*")
_BULLETS_PATTERN = re.compile(r"(?:(?:[-+*•]|\(?(?:\d+|#|[a-z]|[ivx]+)\)|(?:\d+|#|[a-z]|[ivx]+)\.)(?: +|$))+")
_FIELD_PATTERN = re.compile(r":(?P<name>[^:`\s][^:`]*):(?: +|$)")
_DATA_FIELD_PATTERN = re.compile(
    r"(?:r|var)?type\b|meta\b|(?:authors?|version|date|contact|copyright|license|tocdepth|orphan|slug|tags)$", re.I
)
_OPTION = r"(?:--?|/)\w[\w-]*+(?:[ =](?:<[^<>]*>|[\w-]++))?"
_LABEL_PATTERN = re.compile(rf"\|(?: +|$)|{_OPTION}(?:, {_OPTION})*+(?:  +|$)")  # of a line block or an option list
_CLASSIFIED_TERM_PATTERN = re.compile(r"(?P<term>(?:`++[^`\n]*+`++|[^`\n])+?) : [^\n]+\n?")
_PARAMETER_NAMES_PATTERN = re.compile(r"[\\*]*[a-z_][\w.]*(?:, [\\*]*\w+)* *")
_NEXT_INDENT_PATTERN = re.compile(rf"{NEWLINE}([ \t]++)\S")


class _Mode(Enum):
    """What the preceding lines leave open."""

    BODY = auto()
    PARAGRAPH = auto()
    ITEM = auto()  # the first line of a field or directive, whose next line may have any deeper indentation
    LITERAL_MARKER = auto()  # a line that ends with "::"
    LITERAL_START = auto()  # the blank lines after it
    LITERAL = auto()
    UNTIL_BLANK = auto()  # a doctest, or a quoted literal block
    OPTIONS = auto()  # the arguments and options of a directive
    GRID_TABLE = auto()
    SIMPLE_TABLE = auto()
    SIMPLE_BORDER = auto()


@dataclass(frozen=True)
class _State:
    """A `mode`, and the `indent` of the construct that opened it. Joining the lines of a paragraph may change both."""

    mode: _Mode = field(default=_Mode.BODY, compare=False)
    indent: int = field(default=0, compare=False)


_BODY_STATE = _State()
_OPEN_PARAGRAPH_MODES = (_Mode.PARAGRAPH, _Mode.ITEM, _Mode.LITERAL_MARKER)


def _scan_line(line: str, state: _State) -> ScannedLine[_State]:
    text = line.strip()
    mode = state.mode
    if not text:
        if mode == _Mode.LITERAL_MARKER:
            state = _State(_Mode.LITERAL_START, state.indent)
        elif mode not in (_Mode.LITERAL_START, _Mode.LITERAL, _Mode.SIMPLE_TABLE):
            state = _BODY_STATE
        return ScannedLine(create_cell_tokens(line), state)
    indent = get_indent_width(line)
    if mode in (_Mode.GRID_TABLE, _Mode.SIMPLE_TABLE, _Mode.SIMPLE_BORDER):
        return _scan_table_line(line, state)
    if mode in (_Mode.LITERAL_START, _Mode.LITERAL) and indent > state.indent:
        return ScannedLine(create_cell_tokens(line), _State(_Mode.LITERAL, state.indent))
    is_quoted_literal = mode == _Mode.LITERAL_START and indent == state.indent and text[0] in ">$#%|"
    if mode == _Mode.UNTIL_BLANK or is_quoted_literal:
        return ScannedLine(create_cell_tokens(line), _State(_Mode.UNTIL_BLANK))
    if mode == _Mode.OPTIONS and indent > state.indent:
        return ScannedLine(create_cell_tokens(line), state)
    if _ADORNMENT_PATTERN.match(text) and text not in ("::", ".."):
        return ScannedLine(create_cell_tokens(line), _BODY_STATE)
    is_aligned = (
        indent > state.indent and not _FIELD_PATTERN.match(text) if mode == _Mode.ITEM else indent == state.indent
    )
    if mode in _OPEN_PARAGRAPH_MODES and is_aligned and not _EXPLICIT_MARKUP_PATTERN.match(text):
        return ScannedLine(create_continuation_tokens(line), _get_paragraph_state(text, _Mode.PARAGRAPH, indent))
    return _scan_block_start(line, indent)


def _get_paragraph_state(text: str, mode: _Mode, indent: int) -> _State:
    return _State(_Mode.LITERAL_MARKER if text.rstrip().endswith("::") else mode, indent)


def _scan_table_line(line: str, state: _State) -> ScannedLine[_State]:
    is_grid = state.mode == _Mode.GRID_TABLE
    if not is_grid:
        state = _State(_Mode.SIMPLE_BORDER if _SIMPLE_BORDER_PATTERN.match(line.lstrip()) else _Mode.SIMPLE_TABLE)
    cells = (_GRID_CELL_PATTERN if is_grid else _SIMPLE_CELL_PATTERN).finditer(line)
    return ScannedLine(create_cell_tokens(line, (cell.span() for cell in cells), TokenKind.READ_ONLY), state)


def _scan_block_start(line: str, indent: int) -> ScannedLine[_State]:
    """Return the scan of `line`, which starts a body element at the column `indent`."""
    start = len(line) - len(line.lstrip())
    if bullets := _BULLETS_PATTERN.match(line, start):
        start = bullets.end()
        indent += len(bullets[0])
    syntax = create_cell_tokens(line)
    if directive := _DIRECTIVE_PATTERN.match(line, start):
        if directive["admonition"]:
            return _scan_item(line, directive.end(), indent)
        titles = [(directive.end(), len(line) - 1)] if directive["titled"] else []
        return ScannedLine(create_cell_tokens(line, titles), _State(_Mode.OPTIONS, indent))
    if _EXPLICIT_MARKUP_PATTERN.match(line, start):
        return ScannedLine(syntax, _State(_Mode.LITERAL, indent))
    if line.startswith(">>>", start):
        return ScannedLine(syntax, _State(_Mode.UNTIL_BLANK))
    if _GRID_BORDER_PATTERN.match(line, start):
        return ScannedLine(syntax, _State(_Mode.GRID_TABLE))
    if _SIMPLE_BORDER_PATTERN.match(line, start):
        return ScannedLine(syntax, _State(_Mode.SIMPLE_TABLE))
    if field_marker := _FIELD_PATTERN.match(line, start):
        if _DATA_FIELD_PATTERN.match(field_marker["name"]) or field_marker["name"] in ("class", "name", "collapsible"):
            return ScannedLine(syntax, _State(_Mode.OPTIONS, indent))
        return _scan_item(line, field_marker.end(), indent)
    if label := _LABEL_PATTERN.match(line, start):
        return _scan_item(line, label.end(), indent)
    return ScannedLine(create_item_tokens(line, start), _get_paragraph_state(line, _Mode.PARAGRAPH, indent))


def _scan_item(line: str, text_start: int, indent: int) -> ScannedLine[_State]:
    """Return the scan of `line`, whose marker starts at the column `indent` and ends at `text_start`."""
    if not line[text_start:].strip():
        return ScannedLine([create_boundary(0, len(line))], _BODY_STATE)
    return ScannedLine(create_item_tokens(line, text_start), _get_paragraph_state(line, _Mode.ITEM, indent))


def _strip_classifiers(source: str, paragraph: MappedText, offset: int) -> MappedText | None:
    """Return `paragraph` of `source`, or only its term if it is `term : classifier` above an indented definition.

    Return None if `offset` is in a classifier, or if the term is a list of parameter names.
    """
    match = _CLASSIFIED_TERM_PATTERN.fullmatch(paragraph.text)
    if not match:
        return paragraph
    start = paragraph.offsets[0]
    definition = _NEXT_INDENT_PATTERN.match(source, find_line_end(source, start))
    if not definition or get_indent_width(definition[1]) <= get_indent_width(
        source[find_line_start(source, start) : start]
    ):
        return paragraph
    term = paragraph[: match.end("term")]
    return None if offset > term.offsets[-1] or _PARAMETER_NAMES_PATTERN.fullmatch(term.text) else term


class RestructuredText(ScannedFormat):
    """A reStructuredText document. Comments, literal blocks and the bodies of unknown directives are not prose."""

    anchor_regex = r"\n\r?\n(?=[A-Za-z])"
    inline_rules = _INLINE_RULES

    def __init__(self) -> None:
        super().__init__(_scan_line, _BODY_STATE)

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph at `offset` of `source`, or None. The lines of a grid table's cell are joined."""
        paragraph = super().find_paragraph_at(source, offset)
        line_index = self.line_index.find_line(source, offset)
        if paragraph is None:
            return None
        if self.line_index.get_state(line_index).mode != _Mode.GRID_TABLE:
            return _strip_classifiers(source, paragraph, offset)
        cells = self._get_cells(source, line_index)
        column = next(index for index, cell in enumerate(cells) if offset < cell.end)
        parts = [paragraph]
        for step in (-1, 1):
            row_index = line_index
            while part := self._read_adjacent_cell(source, row_index, step, column, len(cells)):
                if abs(part.offsets[0] - offset) > self.context_radius:
                    break
                parts.insert(0 if step < 0 else len(parts), part)
                row_index += step
        return join_mapped_texts(parts)

    def _get_cells(self, source: str, line_index: int) -> list[Token]:
        return [token for token in self.line_index.get_tokens(source, line_index) if token.kind == TokenKind.READ_ONLY]

    def _read_adjacent_cell(
        self, source: str, line_index: int, step: int, column: int, column_count: int
    ) -> MappedText | None:
        """Return the text in `column` of the line `step` away from `line_index`, if it has `column_count` cells."""
        _, line_end = self.line_index.get_line_span(source, line_index)
        if line_index + step > self.line_index.find_line(source, line_end):
            return None
        cells = self._get_cells(source, line_index + step)
        part = super().find_paragraph_at(source, cells[column].start) if len(cells) == column_count else None
        return part if part and part.text.strip() else None
