"""Strips the markers of comments and docstrings: openers, closers and the asterisks that start their lines."""

import re
from collections.abc import Iterator

from seqassist.engine.prose.positions.lines import find_match_end
from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.prose.source.comment_lexer import TokenRegion

_BLOCK_OPENER_PATTERN = re.compile(
    r"""[ \t]*(?:(?:~[sS])?\"\"\"|'''(?! )|/[*+]+[!<]?|\(\*+|\{-(?: ?\|)?|<!--|<#"""
    r"""|#[|=\[](?![=|])|--\[=*\[|=begin|\{#?) ?"""
)
_LINE_OPENER_PATTERN = re.compile(r"[ \t]*(?://+[!<]?|#+[:'!]?|--+(?: [|^])?|(?i:@?rem|dnl)\b|([^\w\s])\1*) ?")
_GUTTER_PATTERN = re.compile(r"[ \t]*\*+(?: |(?=\s)|$)")
_CLOSER_PATTERN = re.compile(r"""(?:\"\"\"|'''|(?<!\*)\*+[/)]|\+/|-\}|-->|#[>}]|[|=\]]#|\]=*\]|^=end)(?=\s*$)""")


def strip_comment_markers(region: TokenRegion) -> Iterator[MappedText]:
    """Yield the comment lines of `region` without markers, with an empty line between unrelated comments."""
    text = region.segment.text
    previous_line_end = 0
    previous_margin = None  # the column and the marker, which the lines of one comment share
    for start, end in region.spans:
        block_opener = None
        if text.startswith("\n", end) and text[end - 1] != "\n":
            end += 1  # some lexers exclude the line feed, which must separate the words of consecutive lines
        for line in region.segment[start:end].split_lines():
            if block_opener is None:
                line_offset = text.rfind("\n", 0, start) + 1
                column = start - line_offset + len(line.text) - len(line.text.lstrip())
                block_opener = _BLOCK_OPENER_PATTERN.match(line.text)
                margin = block_opener.end() if block_opener else find_match_end(_LINE_OPENER_PATTERN, line.text)
                marker = " " * column + line.text[:margin].strip().partition(" ")[0]
                if line_offset > previous_line_end or marker != previous_margin:
                    yield line[:0]
                previous_margin = marker
            else:
                gutter = find_match_end(_GUTTER_PATTERN, line.text) if "*" in block_opener[0] else 0
                margin = gutter or min(len(line.text) - len(line.text.lstrip(" \t")), column)
            start += len(line.text)
            previous_line_end = start
            body = line[margin:]
            if block_opener and (closer := _CLOSER_PATTERN.search(body.text)):
                yield body[: closer.start()]
                block_opener = None
                previous_margin = None
            else:
                yield body
