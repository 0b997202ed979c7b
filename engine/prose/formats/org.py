"""Finds the prose in Org documents."""

import re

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

_EMPHASIS_TEMPLATE = (
    r"(?<![^\s\-({{'\"\0])([{markers}])(?=\S)(?P<{group}>.{{1,500}}?)(?<=\S)\1(?![^\s\-.,;:!?')}}\[\"\\\0])"
)
_NOTE = r"\[fn:[\w-]*:(?P<note>(?:[^][]|\[(?:[^][]|\[[^][]*\])*+\])*+)\]"
_INLINE_RULES = (
    _NOTE.replace("?P<note>", "?:"),
    r"\[\[[^][]+\]\[(?P<text>[^][]+)\]\]",
    r"\[\[(?P<code>[^][]+)\]\]",
    _EMPHASIS_TEMPLATE.format(markers="=~", group="code"),
    r"\b(?:src_[\w-]+(?:\[[^][]*\])?\{(?P<code>[^{}]+)\})",
    r"(?P<token>\{\{\{.{1,300}?\}\}\}|\bcall_[\w-]+\([^()]*\)|[<\[]\d{4}-\d\d-\d\d[^]<>[]*[]>]|<<<[^<>]+>>>)",
    r"\\[(\[](?P<code>.{1,500}?)\\[)\]]",
    r"(?<![\w$])(\$\$?)(?=\S)(?P<code>[^$]+)(?<=\S)\1(?!\w)",
    r"\[cite/t\w*:(?P<code>[^][]+)\]",
    r"\[fn:[\w-]+\]|\s?\[cite[/\w-]*:[^][]+\]|<<[^<>]+>>|@@[\w-]+:.{0,500}?@@|\s?\[\d*[/%]\d*\]",
    r"(?P<break>\\\\[ \t]*\n)",
    r"(?P<token>\\[A-Za-z]+(?:\{[^{}]*\})*)",
    r"<(?P<code>\w+:[^\s<>]+)>",
    BARE_URL,
    *[_EMPHASIS_TEMPLATE.format(markers="*/_+", group="text")] * 2,  # outermost first
)
_HEADLINE_PATTERN = re.compile(
    r"\*+ +(?:(?:TODO|DONE|NEXT|WAIT(?:ING)?|HOLD|STARTED|CANCELL?ED|COMMENT)\s+)?(?:\[#\w+\] +)?"
)
_TAGS_PATTERN = re.compile(r"(?<![ \t])[ \t]++:[\w@#%:]+:\s*$|$")
_BLOCK_PATTERN = re.compile(
    r"\s*(?:#\+begin_(?P<block>src|example|export|comment)\b|(?P<drawer>:(?:PROPERTIES|LOGBOOK|RESULTS):\s*$)"
    r"|(?P<dynamic>#\+begin:)|\\begin\{(?P<environment>[\w*]+)\}(?!.*\\end)|(?P<math>\\\[|\$\$)\s*$)",
    re.IGNORECASE,
)
_TITLE_PATTERN = re.compile(r"\s*#\+(?:(?:sub)?title|caption|description): *", re.IGNORECASE)
_SYNTAX_PATTERN = re.compile(
    r"\s*(?:$|#\+|:(?:\s|[\w-]+:\s*$)|(?:SCHEDULED|DEADLINE|CLOSED|CLOCK):|-{5,}\s*$|\|-|%%\(|\\begin\{|# -\*-)"
)
_COMMENT_PATTERN = re.compile(r"\s*#(?: |$)")
_ITEM_PATTERN = re.compile(r"(?:\s*(?:[-+]|\d+[.)])|\s+\*)(?: +|$)(?:\[@\w+\] +)?(?:\[[ Xx-]\] +)?|\[fn:[\w-]+\] *")
_CELL_PATTERN = re.compile(r"(?<=\|)(?!\s*<[lrc]?\d*>)[^|\n]+")


def _get_closer(block: re.Match[str]) -> str:
    """Return the lowercase start of the line that closes `block`."""
    closer_by_group = {
        "block": f"#+end_{block['block']}",
        "drawer": ":end:",
        "dynamic": "#+end",
        "environment": rf"\end{{{block['environment']}}}",
        "math": block[0].strip().replace("[", "]"),
    }
    return closer_by_group[block.lastgroup or ""].lower()


def _scan_line(line: str, closer: str) -> ScannedLine[str]:
    """Return the scan of `line`. The state is the `closer` of the open block, which a headline also ends."""
    if headline := _HEADLINE_PATTERN.match(line):
        title_end = min(tags.start() for tags in _TAGS_PATTERN.finditer(line, headline.end()))
        return ScannedLine(create_cell_tokens(line, [(headline.end(), title_end)]), "")
    if closer:
        return ScannedLine(create_cell_tokens(line), "" if line.lstrip().lower().startswith(closer) else closer)
    if block := _BLOCK_PATTERN.match(line):
        return ScannedLine(create_cell_tokens(line), _get_closer(block))
    return ScannedLine(_split_line(line), "")


def _split_line(line: str) -> list[Token]:
    if title := _TITLE_PATTERN.match(line):
        return create_cell_tokens(line, [(title.end(), len(line) - 1)])
    if _SYNTAX_PATTERN.match(line):
        return create_cell_tokens(line)
    if comment := _COMMENT_PATTERN.match(line):
        return [Token(TokenKind.COMMENT, comment.end(), len(line))]
    if line.lstrip().startswith("|"):
        return create_cell_tokens(line, (cell.span() for cell in _CELL_PATTERN.finditer(line)))
    if item := _ITEM_PATTERN.match(line):
        term_end = line.find(" :: ", item.end())
        if term_end < 0:
            return create_item_tokens(line, item.end())
        return create_cell_tokens(line, [(item.end(), term_end), (term_end + len(" :: "), len(line))])[:-1]
    return create_continuation_tokens(line)


class Org(ScannedFormat):
    """An Org document. Source and example blocks, drawers, keywords, planning lines and tags are not prose."""

    anchor_regex = r"\n(?=\*+ )"
    inline_rules = _INLINE_RULES
    note_pattern = re.compile(_NOTE)

    def __init__(self) -> None:
        super().__init__(_scan_line, "")
