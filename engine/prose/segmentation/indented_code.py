"""Tells indented code from indented prose in text that has no syntax for either, such as mail and commit logs."""

import re

from seqassist.engine.prose.positions.lines import BULLET, find_line_end, iterate_lines_upward

_CODE_INDENTS = ("   ", "\t")
_MAX_BLOCK_LINES = 50
_CODE_LINE_REGEX = (
    r"[$%] |//|/\*|#(?:!|include|define|if)|>>>|(?:class|def|struct|enum|fn|func) \w+ ?[(:{<]"
    r"|(?:if|elif|for|while|with|except)\b.*(?:[^\w\s,'].*| in \w+):$|(?:try|else|finally|except):$"
    r"|(?i:select (?!an? |the )[\w*, ]+ from (?!the )\w+(?:;|$| where )|insert into |create table )"
    r"|[\w.\[\]]+ [-+:]?= |.*(?:[{}]|\);)$"
)
_SENTENCE_START_REGEX = rf"[A-Z][a-z ]|{BULLET}|>"
_NEXT_LINE_REGEX = r"(?:\r\n?|\n)([^\r\n]*)"


def is_indented_code(source: str, offset: int) -> bool:
    """Return whether `offset` of `source` is in an indented block that is not the first and does not read as prose."""
    end = find_line_end(source, offset)
    lines: list[str] = []
    for line in iterate_lines_upward(source, end):
        if not line.text.strip():
            break
        if not line.text.startswith(_CODE_INDENTS) or line.start == 0:
            return False
        lines.insert(0, line.text.strip())
    else:
        return False
    if not lines or (line.start < _MAX_BLOCK_LINES and not source[: line.start].strip("\ufeff \t\r\n")):
        return False
    while (
        len(lines) < _MAX_BLOCK_LINES
        and (below := re.compile(_NEXT_LINE_REGEX).match(source, end))
        and below[1].strip()
    ):
        lines.append(below[1].strip())
        end = below.end()
    if any(map(re.compile(_CODE_LINE_REGEX).match, lines)):
        return True
    ends_as_sentence = lines[-1].endswith((".", "!", "?", ":")) and not lines[-1].endswith("...")
    return not (ends_as_sentence or re.match(_SENTENCE_START_REGEX, lines[0]))
