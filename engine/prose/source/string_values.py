"""Finds the text of string literals and of YAML values, which is hoverable but is not prose."""

import re
from collections.abc import Iterable, Iterator

from seqassist.engine.prose.positions.lines import get_indent_width
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts
from seqassist.engine.prose.source.comment_lexer import TokenRegion

_MIN_LITERAL_WORDS = 3
_MIN_VALUE_WORDS = 2

_WORD_PATTERN = re.compile(r"""(?:(?<![^\s("'])|(?<=\\n))[A-Za-z][A-Za-z'’-]*+(?=[.,:;!?)"…]*+(?:[\s\\]|$))""")
_QUOTED_PATTERN = re.compile(r"""(?s)(?:[A-Za-z@$]{0,3}#*("{3}|'{3}|["'`]))?(?P<text>.*?)(?:(?(1)\1|["'`]{1,3})#*)?""")
_LONG_BRACKET_PATTERN = re.compile(r"(?s)\[(=*)\[(?P<text>.*)\]\1\]")  # Lua
_YAML_PREFIX_PATTERN = re.compile(
    r"""[ \t]*(?:- +)*(?P<key>(?:"[^"]*"|'[^']*'|[^\s#"'][^\s:]*+(?: [^\s:]++){0,2}):(?:[ \t]+|$))?(?:[&!]\S+ +)*"""
)
_YAML_BLOCK_PATTERN = re.compile(r"[|>][-+\d]*\s*(?:#.*)?$")
_YAML_VALUE_PATTERN = re.compile(r""""((?:[^"\\]|\\.)*+)|'((?:[^']|'')*+)|((?s:.*?))(?:(?<!\S)#|["']\s*\Z|\Z)""")


def has_enough_words(text: str, *, is_data_value: bool) -> bool:
    """Return whether `text` is a message, and not a key or an option. `is_data_value` lowers the threshold."""
    word_count = len(_WORD_PATTERN.findall(text))
    if is_data_value:
        return word_count >= _MIN_VALUE_WORDS or bool(re.fullmatch(r"\s*[A-Z][a-z]+[.!?]?\s*", text))
    return word_count >= _MIN_LITERAL_WORDS


def read_literal_lines(region: TokenRegion, offset: int) -> list[MappedText]:
    """Return the unquoted lines of the literal of `region` at `offset`, joined with those that continue its text."""
    groups: list[list[MappedText]] = []
    previous_end = 0
    for start, end in region.spans:
        literal = region.segment[start:end]
        quoted = _LONG_BRACKET_PATTERN.fullmatch(literal.text) or _QUOTED_PATTERN.fullmatch(literal.text)
        content = literal[slice(*quoted.span("text"))] if quoted else literal
        is_concatenated = groups and not region.segment.text[previous_end:start].strip(" \t\n+.\\")
        if is_concatenated and (groups[-1][-1].text.endswith(" ") or content.text.startswith(" ")):
            groups[-1].append(content)
        else:
            groups.append([content])
        previous_end = end
    for group in groups:
        if any(content.find_index(offset) is not None for content in group):
            return join_mapped_texts(group).split_lines()
    return []


def iterate_yaml_value_lines(lines: Iterable[MappedText]) -> Iterator[MappedText]:
    """Yield the YAML `lines` without keys, quotes and comments, with an empty line before each value."""
    block_indent = None  # of the key whose block scalar is open
    for line in lines:
        if block_indent is not None and (get_indent_width(line.text) > block_indent or not line.text.strip()):
            yield line
            continue
        prefix = _YAML_PREFIX_PATTERN.match(line.text)
        if prefix and prefix[0].strip():
            yield line[:0]
        body = line[prefix.end() :] if prefix else line
        block_indent = None
        if prefix and _YAML_BLOCK_PATTERN.match(body.text):
            block_indent = prefix.start("key") if prefix["key"] else get_indent_width(line.text)
        elif value := _YAML_VALUE_PATTERN.match(body.text):
            yield body[slice(*value.span(value.lastindex or 0))]
