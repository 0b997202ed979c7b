"""Parses the blocks of Markdown with markdown-it, including the block syntax of MkDocs, Docusaurus, Hugo and MDX."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING

from seqassist.engine.prose.positions.lines import NEWLINE
from seqassist.engine.text.unicode import normalize_line_ends

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_ADMONITION = r"""(?:(?:!!!|\?\?\?\+?) +(?=\w)|===[!+]? +(?="))"""
_MARKER_LINES = (
    r":{3,}|/{3,}(?: \w|\s*$)",  # of Docusaurus, mkdocstrings and PyMdown blocks
    r"(?:(?:\{\{[<%].*?[>%]\}\}|\{%.*?%\})[ \t]*)++$",  # Hugo shortcodes and Liquid tags
    r"\{:[^{}]*\}\s*$|\[(?:TOC|\[_?(?i:toc)_?\])\]\s*$|-+8<-+|\*\[[^][]+\]:",
    r"\[![A-Za-z][\w|-]*\][-+]?(?!\S)",  # alerts of GitHub and callouts of Obsidian
    r"(?:\([\w.:/-]+\)=|::(?:[a-z][\w-]*(?:\[.*\])?(?:\{.*\})?)?)\s*$",  # MyST targets, and leaf directives
    r"(?:\{/\*.*\*/\}|</[A-Z][\w.]*>)\s*$",  # MDX comments and end tags
    r"""<<< +[@.]|\{!.*!\}\s*$|[@!](?:include|import)[ (]+(?:["']|\S+\.\w+\)?\s*$)""",  # included files
)
MARKER_LINE_PATTERN = re.compile(rf"[ \t>]*(?:{_ADMONITION}|{'|'.join(_MARKER_LINES)})")
MODULE_STATEMENT_PATTERN = re.compile(  # of MDX
    r"""\ufeff?(?:import (?:(?:type )?(?:[\w$]+, ?)?(?:[\w$]+|\* as \w+|\{[^{}]*\}) from )?["'][^\s"']+["'];?[ \t]*$"""
    r"|import (?:\w+, )?\{[\w, ]*$|export (?:\{|\* from)"
    r"|export (?:(?:const|let|var) [\w${][^=]*=|default (?:function\b|\w+;|[({])|(?:async )?function \w+ ?\())"
)
_INDENTED_BODY_REGEX = rf"(?m)^([ \t>]*+)(?:({_ADMONITION})|\[\^[^][\s]+\]:[ \t]*|: {{1,3}}(?=\S))"
_MARKER_PREFIX_REGEX = rf"(?m)^[ \t>]*+(?=(?:{'|'.join(_MARKER_LINES)}))"
_NEWLINE_REGEX = NEWLINE


class BlockKind(Enum):
    """The kind of a leaf block. A marker is a line of extension syntax, such as the opener of an admonition."""

    PARAGRAPH = auto()
    HEADING = auto()
    MARKER = auto()
    TABLE_ROW = auto()
    HTML = auto()
    INDENTED_CODE = auto()
    FENCE = auto()


_KIND_BY_TOKEN_TYPE = {
    "paragraph_open": BlockKind.PARAGRAPH,
    "heading_open": BlockKind.HEADING,
    "tr_open": BlockKind.TABLE_ROW,
    "html_block": BlockKind.HTML,
    "code_block": BlockKind.INDENTED_CODE,
    "fence": BlockKind.FENCE,
}


@dataclass(frozen=True)
class Block:
    """A leaf block on the whole source lines from offset `start` to `end`. `content` is the text of a heading."""

    kind: BlockKind
    start: int
    end: int
    content: str = ""


class BlockList:
    """The leaf `blocks` of `source[start:end]`, in order. Without `has_indented_code`, indentation is not syntax."""

    def __init__(self, source: str, start: int, end: int, *, has_indented_code: bool) -> None:
        end = min(end, len(source))
        line_starts = [
            start,
            *(newline.end() for newline in re.compile(_NEWLINE_REGEX).finditer(source, start, end)),
            end,
        ]
        tokens = _get_parser(has_indented_code).parse(expand_extensions(source[start:end]))
        self.blocks: list[Block] = []
        for index, token in enumerate(tokens):
            if token.map and (kind := _KIND_BY_TOKEN_TYPE.get(token.type)):
                block_start = line_starts[token.map[0]]
                block_end = line_starts[token.map[1]]
                if kind == BlockKind.HEADING and MARKER_LINE_PATTERN.match(
                    source[block_start:block_end].lstrip("\ufeff")
                ):
                    kind = BlockKind.MARKER
                content = tokens[index + 1].content if kind == BlockKind.HEADING else ""
                self.blocks.append(Block(kind, block_start, block_end, content))

    def find_block(self, offset: int) -> Block | None:
        """Return the block that contains the source offset `offset`, or None."""
        index = bisect_right(self.blocks, offset, key=lambda block: block.start) - 1
        return self.blocks[index] if index >= 0 and offset < self.blocks[index].end else None


def expand_extensions(text: str) -> str:
    """Return `text` with the same lines in CommonMark, with LF line endings and no BOM.

    A marker line becomes a heading. An admonition, tab, footnote or definition becomes a list item, since its body is
    indented.
    """
    text = re.sub(_MARKER_PREFIX_REGEX, r"\g<0># ", normalize_line_ends(text.removeprefix("\ufeff")))
    return re.sub(_INDENTED_BODY_REGEX, lambda match: f"{match[1]}-   {'# ' if match[2] else ''}", text)


@cache
def _get_parser(has_indented_code: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline"] if has_indented_code else ["inline", "code"])
