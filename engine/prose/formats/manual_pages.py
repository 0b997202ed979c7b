"""Finds the prose in rendered man pages and in the output of `--help`."""

import re
from dataclasses import dataclass, replace
from functools import partial

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose.formats.scanned_format import ScannedFormat
from seqassist.engine.prose.positions.line_scanner import (
    ScannedLine,
    Token,
    TokenKind,
    create_boundary,
    create_cell_tokens,
)
from seqassist.engine.prose.segmentation.inline_markup import BARE_URL

_MIN_WRAPPED_LINE_LENGTH = 56
_TAG_WIDTH = 7  # a man page's description starts on its tag's line if the tag is narrower than this
_INLINE_RULES = (
    r"`(?P<code>[^`'\s]+)'(?=[\s.,;:)]|$)",  # GNU's quotes
    r"`(?P<code>[^`]+)`",
    BARE_URL,
    r"(?<![\w-])(?P<token>--?[A-Za-z][\w-]*+(?:\[?=[^\s,;)]*(?<![.]))?|[\w.-]++\(\d\w*\))",
)
_ARGUMENT = r"(?:\[[^][]*\]|[= ](?:<[^<>]*>|\{[^{}]*\}|\[[^][]*\])|=[^\s,]+| [A-Z][A-Z_\d:=-]*+(?![a-z]| [a-z])|\.\.\.)"
_OPTION = rf"[-+]{{1,2}}[\w?#@\[][\w\]-]*+{_ARGUMENT}*+(?: [\w:=.|-]++(?=  |, -|\s*$))?"
_OPTION_PATTERN = re.compile(rf"(?:{_OPTION}(?:(?:,? ?| \| ){_OPTION})*+|--?(?=  ))(?: +: )?(?:[ \t]+|$)")
_TERM_PATTERN = re.compile(r"(?P<term>\S+(?:,? \S+){0,2}?)(?P<gap> {2,}|\t+)(?=\S)")
_BULLET_PATTERN = re.compile(r"(?:[•·*-]|o(?=  )|\d+[.)]) +")
_NAME_PATTERN = re.compile(r"[\w.+-]+(?:, [\w.+-]+)* +[-–—]+ +")
_USAGE_PATTERN = re.compile(r"(?i)\s*(?:(?:usage|or|synopsis):|example: \S+ -)")
_WRAPPED_USAGE_PATTERN = re.compile(r"(?![A-Z]).*(?:[][<>]|\.\.\.)")
_HELP_HEADING_PATTERN = re.compile(r"\S+(?: \S+){0,5}:$|[A-Z][A-Z ]+$")
_CODE_SECTION_PATTERN = re.compile(r"(?i)(?:synopsis|usage):?$")
_COMMAND_PATTERN = re.compile(
    r"[$#%] |[a-z][\w./-]* (?:[\w./-]+ )?(?:--?[A-Za-z]|[|<>\[])|.*(?:\);|[{}\\])$|\S+(?<![.:,])$"
)
_ROFF_PATTERN = re.compile(r"""(?m)^[.'](?:TH|SH|Dd|Sh|\\")\s""")


@dataclass(frozen=True)
class _State:
    """The `heading` of the section, and the columns at which the open paragraph's first line and its text start."""

    heading: str = ""
    in_usage: bool = False
    indent: int | None = None
    text_column: int = 0
    follows_tag: bool = False
    follows_short_line: bool = False


def _scan_line(is_man_page: bool, line: str, state: _State) -> ScannedLine[_State]:
    text = line.strip()
    syntax = create_cell_tokens(line)
    start = len(line) - len(line.lstrip())
    indent = len(line[:start].expandtabs())
    if not text:
        return ScannedLine(syntax, _State(state.heading))
    if _USAGE_PATTERN.match(line):
        return ScannedLine(syntax, _State(text if text.endswith(":") else "", in_usage=True))
    if state.in_usage and not indent and _WRAPPED_USAGE_PATTERN.match(text):
        return ScannedLine(syntax, state)
    continues_sentence = state.indent == 0 and text[0].islower() and " " in text
    is_help_heading = indent == 0 and _HELP_HEADING_PATTERN.match(text) and not continues_sentence
    if indent <= 3 if is_man_page else is_help_heading:
        return ScannedLine(syntax, _State(text))
    is_usage = state.in_usage and not (text[0] == "-" and _TERM_PATTERN.match(text))
    if indent and (is_usage or _CODE_SECTION_PATTERN.match(state.heading)):
        return ScannedLine(syntax, state)
    is_aligned = state.indent is not None and indent == state.text_column
    is_hanging = state.indent is not None and state.indent < state.text_column and state.indent + 4 < indent
    label_end = _find_label_end(line, start, state, is_man_page=is_man_page)
    is_new_entry = label_end > start and (not is_man_page and state.indent == state.text_column == indent < 8)
    is_new_entry |= state.follows_short_line and (text[0].isupper() or bool(_BULLET_PATTERN.match(text)))
    is_short = len(line) < _MIN_WRAPPED_LINE_LENGTH or text.endswith(">")
    if (is_aligned and not is_new_entry) or (is_hanging and (label_end == start or indent > state.text_column)):
        return ScannedLine([_create_text_token(line, start)], replace(state, follows_short_line=is_short))
    if label_end >= len(line.rstrip()) or (not state.follows_tag and label_end == start and _is_command(text, indent)):
        return ScannedLine(syntax, _State(state.heading, follows_tag=True))
    tokens = [create_boundary(0, label_end), _create_text_token(line, label_end)]
    return ScannedLine(
        tokens, _State(state.heading, False, indent, len(line[:label_end].expandtabs()), False, is_short)
    )


def _is_command(text: str, indent: int) -> bool:
    """Return whether the line `text` at `indent` is an example or a tag, not the start of a paragraph."""
    return indent > 0 and bool(_COMMAND_PATTERN.match(text))


def _find_label_end(line: str, start: int, state: _State, *, is_man_page: bool) -> int:
    """Return the end of the option, term or bullet at `start` of `line`, or `start` if there is none."""
    patterns = [_OPTION_PATTERN, _BULLET_PATTERN, *([_NAME_PATTERN] if state.heading == "NAME" else [])]
    for pattern in patterns:
        if label := pattern.match(line, start):
            return label.end()
    term = _TERM_PATTERN.match(line, start)
    if not term or not start or term["term"].endswith((".", ",")):
        return start
    # Justification also widens the spaces of a man page.
    is_tag = term.end() - start == _TAG_WIDTH and not term["term"].istitle() and not term["term"].islower()
    return term.end() if not is_man_page or is_tag or len(term["gap"]) > 3 else start


def _create_text_token(line: str, start: int) -> Token:
    """Return the text of `line` from `start` on, which joins the next line if it ends inside a word."""
    if line.endswith(("‐\n", "\u00ad\n")):
        return Token(TokenKind.TEXT, start, max(len(line) - len("‐\n"), start))
    return Token(TokenKind.TEXT, start, len(line) - bool(re.search(r"[A-Za-z]-\n", line[-3:])))


class HelpText(ScannedFormat):
    """The output of `--help`. Each option's description is a paragraph; headings and usage lines are not prose."""

    anchor_regex = r"\n\r?\n"
    inline_rules = _INLINE_RULES
    _is_man_page = False

    def __init__(self) -> None:
        super().__init__(partial(_scan_line, self._is_man_page), _State())


class ManPage(HelpText):
    """A rendered man page, whose headings, header and footer start left of its text."""

    _is_man_page = True

    def load_document(self, source: str) -> None:
        """Raise SeqassistError if `source` is roff source or has overstruck characters."""
        if _ROFF_PATTERN.search(source):
            raise SeqassistError("the man format reads rendered pages, not roff source: use `man -l FILE | col -bx`")
        if "\b" in source:
            raise SeqassistError("the man page has backspace characters for bold text: filter it with `col -bx`")
        super().load_document(source)
