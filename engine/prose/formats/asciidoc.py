"""Finds the prose in AsciiDoc."""

import re
from dataclasses import dataclass, replace

from seqassist.engine.prose.formats.scanned_format import ScannedFormat
from seqassist.engine.prose.positions.line_scanner import (
    ScannedLine,
    Token,
    TokenKind,
    create_cell_tokens,
    create_continuation_tokens,
    create_item_tokens,
)
from seqassist.engine.prose.segmentation.inline_markup import BARE_URL

_NOTE = r"footnote:[\w-]*\[(?P<note>(?:[^][]|\[[^][]*\])*+)\]"
_ROLE = r"(?:\[[.#]?[\w. -]+\])?"
_LINK_TARGET = r"(?:\b(?:https?|ftp|irc)://|link:|xref:|mailto:|\{[\w-]+\})[^\s\[\0]*+"
_INLINE_RULES = (
    _NOTE.replace("?P<note>", "?:"),
    r"\\(?P<literal>[*_`#^~+{\[<|])",
    r"([\"'])`(?=\S)(?P<text>[^`]+)`\1",
    r"(?<!`)(``|(?<!\w)`)\+?(?=\S)(?P<code>[^`]+?)\+?\1(?!`)",
    r"(\+\+\+?|\$\$|(?<![\w+])\+)(?=[^\s+])(?P<code>.{1,300}?)(?<=\S)\1(?![A-Za-z+])",
    r"(?:kbd|btn|pass|stem|latexmath|asciimath):[a-z,]*\[(?P<code>[^]]+)\]",
    r"(?P<token>(?:image|icon|menu):[^\s\[:][^\[\n]{0,200}\[[^]]*\])",
    r"\[\[\[?[^][]+\]\]\]?|anchor:[\w-]+\[[^]]*\]|\(\(\([^()]+\)\)\)|indexterm:\[[^]]*\]|\s?cite:\[[^]]*\]",
    rf"{_LINK_TARGET}\[(?P<text>[^][=^]+?)\^?(?:,\s*\w+=[^]]*)?\]",
    rf"(?P<token>{_LINK_TARGET}\[[^]]*\])",
    r"<<[^<>,]+,\s*(?P<text>[^<>]+)>>",
    r"<<(?P<code>[^<>]+)>>",
    BARE_URL,
    r"(?P<token>\{[\w:-]+\})",
    r"(?P<break> \+\n)",
    *[rf"{_ROLE}(\*\*|__|##)(?P<text>.{{1,500}}?)\1"] * 2,
    *[rf"(?<![\w;:}}]){_ROLE}([*_#])(?=\S)(?P<text>.{{1,500}}?)(?<=\S)\1(?!\w)"] * 2,
    r"([\^~])(?P<code>[^\s^~]+)\1",
    r"(?P<symbol>&#?\w{2,8};)",
)
_VERBATIM_DELIMITER_PATTERN = re.compile(r"([-.+/])\1{3,}$|```|[,:]={3,}$")
_CONTAINER_DELIMITER_PATTERN = re.compile(r"(?:([=*_~^])\1{3,}|--|\+|'''|<<<|---|\*\*\*)$")
_TABLE_DELIMITER_PATTERN = re.compile(r"[|!]={3,}$")
_VERBATIM_STYLE_PATTERN = re.compile(r"\[(?:source|listing|literal|pass|stem|latexmath|asciimath|comment|plantuml|,)")
_SYNTAX_PATTERN = re.compile(r"\[.*\]$|:!?\w[\w-]*!?:(?: |$)|\w[\w-]*::(?!\s)[^\[]*\[.*\]$|// *(?:tag|end)::")
_TITLE_PATTERN = re.compile(r"(?:={1,6}|#{1,6}) +(?P<title>.+?)(?: =+| \[\[.*)?$|\.(?P<caption>\.?[^\s.].*)")
_ITEM_PATTERN = re.compile(
    r"\s*(?:\*{1,5}|-|\.{1,5}|\d+\.|[a-z]\.|<(?:\d+|\.)>|>) +(?:\[[ x*]\] +)?|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): +"
)
_TERM_PATTERN = re.compile(r"\s*+(?P<term>.{1,200}?)(?::{2,4}|;;)(?: +|$)")
_CELL_SEPARATOR_PATTERN = re.compile(r"(?:(?<!\S)[\d.]*+[*+]?[<^>.]*+[adehlmsv]?)?(?<!\\)\|")


@dataclass(frozen=True)
class _State:
    """`closer` is the line that ends the open verbatim block, or None; an empty one ends a verbatim paragraph."""

    closer: str | None = None
    has_verbatim_style: bool = False
    in_table: bool = False
    in_paragraph: bool = False
    is_document_start: bool = False


def _scan_line(line: str, state: _State) -> ScannedLine[_State]:
    text = line.rstrip()
    syntax = create_cell_tokens(line)
    between_blocks = _State(in_table=state.in_table)
    if state.closer is not None:
        return ScannedLine(syntax, between_blocks if text == state.closer else state)
    if not text:
        return ScannedLine(syntax, replace(state, in_paragraph=False))
    if delimiter := _VERBATIM_DELIMITER_PATTERN.match(text):
        is_underline = state.in_paragraph and text[0] == "-" and len(text) > len("----")  # of a two-line title
        return ScannedLine(syntax, between_blocks if is_underline else _State(delimiter[0], in_table=state.in_table))
    if _TABLE_DELIMITER_PATTERN.match(text):
        return ScannedLine(syntax, _State(in_table=state.in_table != (text[0] == "|")))
    if _SYNTAX_PATTERN.match(text):
        closer = "" if text.endswith(" \\") else None  # an attribute's value continues
        has_verbatim_style = state.has_verbatim_style or bool(_VERBATIM_STYLE_PATTERN.match(text))
        return ScannedLine(syntax, _State(closer, has_verbatim_style, state.in_table, False, state.is_document_start))
    if text.startswith("//"):
        return ScannedLine([Token(TokenKind.COMMENT, len("//"), len(line))], state)
    if not state.in_paragraph and (title := _TITLE_PATTERN.match(text)):
        # The author and revision lines follow the document's title.
        next_state = _State("") if state.is_document_start and text.startswith("= ") else state
        tokens = create_cell_tokens(line, [title.span(title.lastgroup or 0)])
        return ScannedLine(tokens, replace(next_state, is_document_start=False))
    if state.has_verbatim_style:
        return ScannedLine(syntax, _State(text if text == "--" else "", in_table=state.in_table))
    if _CONTAINER_DELIMITER_PATTERN.match(text):
        return ScannedLine(syntax, between_blocks)
    if tokens := _split_text_line(line, state):
        return ScannedLine(tokens, _State(in_table=state.in_table, in_paragraph=True))
    return ScannedLine(syntax, _State("", in_table=state.in_table))


def _split_text_line(line: str, state: _State) -> list[Token]:
    """Return the tokens of `line`, or an empty list if it starts an indented literal paragraph."""
    if state.in_table and (separators := list(_CELL_SEPARATOR_PATTERN.finditer(line))):
        tokens = [Token(TokenKind.TEXT, 0, separators[0].start())]
        for separator, end in zip(separators, [*(other.start() for other in separators[1:]), len(line)], strict=True):
            kind = TokenKind.BOUNDARY if separator[0].endswith(("l|", "m|")) else TokenKind.TEXT
            tokens += [Token(TokenKind.BOUNDARY, *separator.span()), Token(kind, separator.end(), end)]
        return tokens
    if item := _ITEM_PATTERN.match(line):
        return create_item_tokens(line, item.end())
    if ("::" in line or ";;" in line) and (term := _TERM_PATTERN.match(line)):
        return create_cell_tokens(line, [term.span("term"), (term.end(), len(line))])[:-1]
    return create_continuation_tokens(line) if state.in_paragraph or state.in_table or not line[0].isspace() else []


class AsciiDoc(ScannedFormat):
    """An AsciiDoc document. Listing, literal and passthrough blocks, attributes and block macros are not prose."""

    anchor_regex = r"\n\r?\n(?===+ \w)"
    inline_rules = _INLINE_RULES
    note_pattern = re.compile(_NOTE)

    def __init__(self) -> None:
        super().__init__(_scan_line, _State(is_document_start=True))
