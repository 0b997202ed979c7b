"""Reads text of no stated format, which may be plain text, mail or Markdown."""

import re

from seqassist.engine.prose.formats.language_registry import create_format
from seqassist.engine.prose.formats.markdown.blocks import Block, BlockKind, BlockList
from seqassist.engine.prose.formats.markdown.document import BLOCK_HINT, BLOCK_OPENER, Markdown, get_closer_regex
from seqassist.engine.prose.positions.block_index import BlockIndex
from seqassist.engine.prose.positions.lines import find_line_end, iterate_lines_upward
from seqassist.engine.prose.segmentation.indented_code import is_indented_code
from seqassist.engine.prose.segmentation.inline_markup import MARKDOWN_RULES
from seqassist.engine.prose.segmentation.mail_headers import is_header_line

_CONTAINER_PATTERN = re.compile(r"\ufeff? {0,3}(?:[-+*] |\d+[.)] |!!!|\?\?\?|===|\[\^)")
_TILDE_UNDERLINE_PATTERN = re.compile(r"(?<![^\r\n])([^\s~][^\r\n]*+)(?:\r\n?|\n)(~{4,}+)(?![^\r\n])")


class MixedText(Markdown):
    """Markdown that may also have mail headers, a patch, titles underlined with tildes, and indented prose."""

    inline_rules = (r"\s?::\s*$", *MARKDOWN_RULES)
    has_indented_code = False  # `is_indented_code` decides
    may_be_plain_text = True

    def __init__(self) -> None:
        super().__init__(create_format)
        self._block_index = BlockIndex(f"{BLOCK_HINT}|diff --git", f"{BLOCK_OPENER}|diff --git ", _get_closer_regex)

    def _parse_blocks(self, source: str, start: int, end: int) -> BlockList:
        return super()._parse_blocks(_TILDE_UNDERLINE_PATTERN.sub(_replace_underline, source), start, end)

    def _is_code_block(self, source: str, block: Block, offset: int) -> bool:
        if super()._is_code_block(source, block, offset):
            return True
        return block.kind != BlockKind.HTML and is_indented_code(source, offset) and not self._is_nested(source, offset)

    def _is_code_line(self, source: str, offset: int) -> bool:
        return super()._is_code_line(source, offset) or is_header_line(source, offset)

    def _is_nested(self, source: str, offset: int) -> bool:
        """Return whether the indented `offset` of `source` is in a list item or admonition, and not in its code."""
        start = self.find_block_start(source, offset)
        block = BlockList(source, start, offset + 1, has_indented_code=True).find_block(offset)
        has_container = _CONTAINER_PATTERN.match(source, start)
        return bool(has_container and block and block.kind != BlockKind.INDENTED_CODE)


def _is_underline(title: str, tildes: str) -> bool:
    return (
        len(tildes) >= max(4, len(title.strip("\ufeff \t")))
        and bool(title.strip())
        and not title.rstrip().endswith(":")
    )


def _replace_underline(match: re.Match[str]) -> str:
    return match[0].removesuffix(match[2]) + "=" * len(match[2]) if _is_underline(match[1], match[2]) else match[0]


def _get_closer_regex(opening: re.Match[str]) -> str:
    if opening["containers"] is None:
        return r"\A"  # a patch extends to the end
    source = opening.string
    if opening[0].startswith("~") and find_line_end(source, opening.end()) == opening.end():
        lines = iterate_lines_upward(source, opening.end())
        next(lines)
        if (title := next(lines, None)) and _is_underline(title.text, opening[0]):
            return ""
    return get_closer_regex(opening)
