"""Joins wrapped lines into paragraphs, and strips their leading markers and labels."""

import re
from collections.abc import Iterable, Iterator

from seqassist.engine.prose.positions.lines import get_indent_width
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts
from seqassist.engine.prose.segmentation import program_output
from seqassist.engine.prose.segmentation.inline_markup import BLOCK_TAGS
from seqassist.engine.prose.segmentation.labels import LABEL
from seqassist.engine.prose.segmentation.line_breaks import (
    MAX_SHORT_LINE_CHARACTERS,
    MIN_WRAPPED_LINE_CHARACTERS,
    LineBreak,
    ends_paragraph,
)
from seqassist.engine.prose.segmentation.word_classes import requires_continuation

_PUNCTUATION_LINE = r"[\W_]*$"
_HTML_TAG_LINE = rf"</?(?:{BLOCK_TAGS})(?:\s[^<>]*)?/?>\s*$"
_MAIL_HEADER = r"(?:From|To|Cc|Bcc|Date|Reply-To|Message-I[Dd]|Change-Id|[A-Z][a-z]+(?:-[A-Za-z]+)*-[Bb]y): "
_RST_NON_PROSE_DIRECTIVE = (
    r"\.\. (?!\[|(?:note|warning|tip|hint|important|caution|attention|danger|seealso|todo|admonition|deprecated)::)"
)
_RST_NON_PROSE_FIELD = r":(?:r?type|maxdepth|alt|target|width|height|align|class|name)\b[^:`]*:(?:\s|$)"
_DOC_METADATA = r"@(?:see|since|author|version|type|typedef|var|override)\b|[\w*]+(?:, \w+)* : \S"
_LATEX_COMMAND_LINE = (
    r"\\(?:begin|end|documentclass|usepackage|(?:re)?newcommand|def"
    r"|input|include\w*|bibliography\w*|maketitle|set\w+)\b"
)
_XML_DOC_TAG_LINE = r"(?:</?(?:seealso|inheritdoc|include|list|listheader|item|example)(?:\s[^<>]*)?/?>\s*)+$"
_MARKUP_LINES = (
    _PUNCTUATION_LINE,
    _HTML_TAG_LINE,
    _XML_DOC_TAG_LINE,
    _MAIL_HEADER,
    _RST_NON_PROSE_DIRECTIVE,
    _RST_NON_PROSE_FIELD,
    _DOC_METADATA,
    _LATEX_COMMAND_LINE,
    program_output.STACK_FRAME,
    program_output.TRACEBACK_HEADER,
    program_output.SHELL_COMMAND,
)
_MARKUP_LINE = "|".join(_MARKUP_LINES)
_HEADING = r"#{1,6}\s|\\(?:(?:sub)*section|chapter|title|caption)\b.*\}\s*$|Subject:"
_DOCSTRING_SECTION = r"(?:(?:Keyword |Other )?(?:Args|[Aa]rguments|Parameters)|Attributes|Params|Raises|Warns):\s*$"
_SECTION_ENTRY = r"[\w*.]+(?:, [\w*]+)*(?: ?\(.*?\))?(?::| +--?)\s+"
_LETTERED_MARKER = r"(?:\(?(?:[A-Za-z]|[ivx]{2,4})\)|\(\d\d?\)|(?:[a-h]|i{1,3}|iv)\.)[ \t]+"
_COLUMN_LABEL = r"[\w$<\[][\w<>\[\]|=/-]*+(?: {3,}|\t+|  (?=[A-Z][a-z]))(?=[A-Za-z])"  # as in a list of subcommands
_QUOTE_MARKERS = r"(?:[ \t]*>(?![=]))*"
TABLE_CELL = r"(?:`[^`]*`|\\.|[^|])+"


def find_paragraph_at(lines: list[MappedText], offset: int) -> MappedText | None:
    """Return the paragraph of `lines` that contains the source offset `offset`, or None."""
    for parts in iterate_paragraphs(lines):
        if any(part.find_index(offset) is not None for part in parts):
            return join_mapped_texts(parts)
    return None


def split_table_cells(row: MappedText) -> list[MappedText]:
    """Return the cells of the pipe-delimited table row `row`."""
    return [row[cell.start() : cell.end()] for cell in re.finditer(TABLE_CELL, row.text)]


def iterate_paragraphs(lines: Iterable[MappedText]) -> Iterator[list[MappedText]]:
    """Yield each paragraph of `lines` as a non-empty list of lines without markers and labels."""
    reader = _ParagraphReader()
    for line in lines:
        reader.read_line(line)
    return filter(None, reader.paragraphs)


class _ParagraphReader:
    """Groups consecutive lines into `paragraphs`, of which the last is the open one."""

    def __init__(self) -> None:
        self.paragraphs: list[list[MappedText]] = [[]]
        self._previous_line = ""  # with its indentation and label, like `_first_line`
        self._first_line = ""
        self._wrap_width = 0
        self._quote_depth = 0
        self._entry_indent: int | None = None  # the indentation of the entries under a docstring's "Args:"
        self._has_hanging_indent = False  # the open paragraph continues only on lines indented more than its first

    def read_line(self, line: MappedText) -> None:
        """Add `line` to the open paragraph, or start a paragraph with it."""
        quotes = _match_prefix(_QUOTE_MARKERS, line.text)
        if quotes.count(">") != self._quote_depth:
            self._quote_depth = quotes.count(">")
            self._close_paragraph()
        text = line.text[len(quotes) :].rstrip()
        indent = get_indent_width(text)
        if re.match(_DOCSTRING_SECTION, self._previous_line.lstrip()):
            self._entry_indent = indent
        elif text and indent < (self._entry_indent or 0):
            self._entry_indent = None
        body = line[len(line.text) - len(line.text[len(quotes) :].lstrip()) :]
        standalone_parts = self._split_standalone_line(body, indent)
        if standalone_parts is None:
            self._append_line(body, text)
        else:
            self.paragraphs += ([part] for part in standalone_parts)
            self._close_paragraph()
        self._previous_line = text

    def _close_paragraph(self) -> None:
        if self.paragraphs[-1]:
            self.paragraphs.append([])

    def _is_in_sentence(self) -> bool:
        return bool(self.paragraphs[-1]) and requires_continuation(self._previous_line)

    def _split_standalone_line(self, body: MappedText, indent: int) -> list[MappedText] | None:
        """Return the paragraphs within the line `body` at `indent`, or None if it can be joined to other lines."""
        text = body.text
        follows_frame = re.match(program_output.PYTHON_FRAME, self._previous_line.lstrip())
        if re.match(_MARKUP_LINE, text) or (follows_frame and indent > get_indent_width(self._previous_line)):
            return []
        if self._is_usage_syntax(text, indent):
            return []
        if text.startswith("|") and text.rstrip().endswith("|"):
            return split_table_cells(body)
        if re.match(_HEADING, text):
            return [body[len(_match_prefix(LABEL, text)) :]]
        if usage_label := _match_prefix(program_output.USAGE_LABEL, text):
            return [body[: len(usage_label) - 1]]
        if not self._is_in_sentence() and (log_prefix := _match_prefix(program_output.LOG_PREFIX, text)):
            return [body[len(log_prefix) :]]
        return None

    def _is_usage_syntax(self, text: str, indent: int) -> bool:
        """Return whether the unindented line `text` at `indent` continues a synopsis, or only names an option."""
        if indent == 0 or self._is_in_sentence():
            return False
        if re.match(program_output.SYNOPSIS_CONTINUATION, text):
            return not self.paragraphs[-1] or self._previous_line.lower().startswith("usage:")
        starts_entry = not self.paragraphs[-1] or indent < get_indent_width(self._previous_line)
        is_in_option_list = self._first_line.lstrip().startswith("-") and indent == get_indent_width(self._first_line)
        return (starts_entry or is_in_option_list) and bool(re.match(program_output.LONG_OPTION_LINE, text))

    def _is_wrapped_noun(self, text: str) -> bool:
        """Return whether the line `text` starts with "error:" or "warning:" as a noun of the open sentence."""
        is_wrapped = len(self._previous_line) >= MIN_WRAPPED_LINE_CHARACTERS and self._previous_line[-1].isalpha()
        is_in_output = re.match(program_output.DIAGNOSTIC, self._first_line.lstrip())
        return is_wrapped and not is_in_output and bool(re.match(r"\s*(?:error|warning|hint): [a-z].*\.$", text))

    def _append_line(self, body: MappedText, text: str) -> None:
        """Add `body`, the unindented part of the line `text`, without its label."""
        column_label = _match_prefix(program_output.OPTION_LABEL, body.text)
        if not column_label and not self._is_in_sentence():
            column_label = _match_prefix(_COLUMN_LABEL, body.text)
        label_end = self._find_label_end(body.text, get_indent_width(text)) or len(column_label)
        if label_end or not self.paragraphs[-1] or self._starts_paragraph(text):
            self._close_paragraph()
            self._first_line = text
            self._wrap_width = 0
            self._has_hanging_indent = bool(column_label)
        self._wrap_width = max(self._wrap_width, len(text))
        self.paragraphs[-1].append(body[label_end:])

    def _find_label_end(self, text: str, indent: int) -> int:
        """Return the length of the markers and labels that start the unindented line `text` at `indent`."""
        if indent == self._entry_indent and (entry := _match_prefix(_SECTION_ENTRY, text)):
            return len(entry)
        if self._is_wrapped_number(text):
            return 0
        # In "f(x,\ny) is", the parenthesis closes a call.
        is_in_parentheses = self._previous_line.rfind("(") > self._previous_line.rfind(")")
        is_in_list = text.startswith("a) ") or re.match(_LETTERED_MARKER, self._first_line.lstrip())
        if not is_in_parentheses and (is_in_list or not self._is_in_sentence()):
            return len(_match_prefix(f"(?:{_LETTERED_MARKER})?{LABEL}", text))
        return len(_match_prefix(LABEL, text))

    def _is_wrapped_number(self, text: str) -> bool:
        """Return whether the line `text` starts with a number that ends the open sentence, and is no list marker."""
        if not self.paragraphs[-1] or self._first_line.lstrip()[:1].isdigit():
            return False
        is_wrapped = len(self._previous_line) > MAX_SHORT_LINE_CHARACTERS and self._previous_line[-1].isalpha()
        return is_wrapped and bool(re.match(r"\d{3,}[.)]", text))

    def _starts_paragraph(self, text: str) -> bool:
        """Return whether the indented line `text`, which has no label, does not continue the open paragraph."""
        indent = get_indent_width(text)
        if self._has_hanging_indent and indent <= get_indent_width(self._first_line) and not self._is_in_sentence():
            return True
        if indent > get_indent_width(self._previous_line) and self._previous_line.endswith(":"):
            return True
        if re.match(program_output.DIAGNOSTIC, text.lstrip()) and not self._is_in_sentence():
            return not self._is_wrapped_noun(text)
        return ends_paragraph(LineBreak(self._first_line, self._previous_line, text, self._wrap_width))


def _match_prefix(regex: str, text: str) -> str:
    match = re.match(regex, text)
    return match[0] if match else ""
