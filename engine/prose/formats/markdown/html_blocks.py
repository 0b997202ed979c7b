"""Finds the runs of prose in an HTML block of Markdown, which block-level tags, components and comments delimit."""

import re

from seqassist.engine.prose.formats.markdown.blocks import MARKER_LINE_PATTERN
from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.prose.segmentation.inline_markup import BLOCK_TAGS, TAG_ATTRIBUTES

_CONTAINER_TAGS = (
    "article|aside|blockquote|body|button|caption|center|d[dlt]|fig(?:ure|caption)|footer|form|head|header|hr|html"
    "|iframe|label|link|main|meta|nav|option|picture|section|source|t(?:body|foot|head)|title|video|audio"
)
_BOUNDARY_PATTERN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)|<(pre|script|style|svg|math|textarea)\b.*?(?:</\2>|\Z)"
    r"|<code\b[^<>]*>(?=[^<]*\n).*?(?:</code>|\Z)|<[?!][^<>]*>"
    rf"|</?(?:(?!br\b)(?:{BLOCK_TAGS}|{_CONTAINER_TAGS})|[A-Z][\w.]*){TAG_ATTRIBUTES}>"
    rf"|^[ \t]*(?:</?[A-Za-z][\w.-]*{TAG_ATTRIBUTES}>[ \t]*)++$",
    re.DOTALL | re.MULTILINE,
)
# Tools read comments such as `prettier-ignore`, `more` and `BEGIN GENERATED TABLE`.
_PROSE_COMMENT_PATTERN = re.compile(
    r"\s*+(?:(?:TODO|FIXME|NOTE)\S*\s+)?(?!(?i:begin|end|start)\b(?!.*[.!?]\s*$))[A-Za-z][a-z']*+,?\s"
    r"(?:.*[a-z][.!?:]\s*$|(?:[^<>=]*?\b[a-z]++\b){3})",
    re.DOTALL,
)


def find_html_run(block: MappedText, offset: int) -> list[MappedText]:
    """Return the lines of the text run or prose comment of `block` that contains the source offset `offset`."""
    index = block.find_index(offset)
    if index is None:
        return []
    start = 0
    end = len(block.text)
    for boundary in _BOUNDARY_PATTERN.finditer(block.text):
        if index < boundary.start():
            end = boundary.start()
            break
        if index < boundary.end():
            is_prose = boundary["comment"] and _PROSE_COMMENT_PATTERN.match(boundary["comment"][:200])
            return block[slice(*boundary.span("comment"))].split_lines() if is_prose else []
        start = boundary.end()
    return [line[:0] if MARKER_LINE_PATTERN.match(line.text) else line for line in block[start:end].split_lines()]
