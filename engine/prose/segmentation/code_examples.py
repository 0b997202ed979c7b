"""Detects code examples marked by a prompt or by indentation, as in reStructuredText and documentation comments."""

import re
from collections.abc import Iterable

from seqassist.engine.prose.positions.lines import BULLET, get_indent_width

MIN_CODE_INDENT_COLUMNS = 4

_CODE_DIRECTIVES = r"[\w-]*(?:code|literal)[\w-]*|math|raw|doctest|test\w+|ipython|graphviz|toctree|autosummary"
_CODE_DIRECTIVE = rf"\.\. (?:{_CODE_DIRECTIVES})::"
_PROMPTS = (">>>", "iex>", "julia>", "ghci>", "scala>", "irb>")


def is_in_code_example(lines_upward: Iterable[str], *, allow_indented_blocks: bool = False) -> bool:
    """Return whether the first of `lines_upward` is code. The remaining items are the lines above it, nearest first.

    With `allow_indented_blocks`, an indented block after a blank line or "Example:" is code without a `::` marker.
    """
    lines = iter(lines_upward)
    line_below = next(lines)
    if _opens_example(line_below.strip()):
        return True
    indent = get_indent_width(line_below)
    in_paragraph = True
    for line in lines:
        text = line.strip()
        in_paragraph = in_paragraph and bool(text)
        if in_paragraph and text.startswith(_PROMPTS):
            return True
        if not in_paragraph and indent == 0:
            break
        if text and get_indent_width(line) < indent:
            bullet = re.match(BULLET, text)
            relative_indent = indent - get_indent_width(line) - (bullet.end() if bullet else 0)
            is_directive = text.startswith(".. ")
            is_example_section = text in ("Example:", "Examples:") and line_below.lstrip()[:1].islower()
            is_indented_block = allow_indented_blocks and (
                is_example_section or (relative_indent >= MIN_CODE_INDENT_COLUMNS and not line_below.strip())
            )
            if _opens_example(text) or (
                relative_indent > 0 and not is_directive and (text.endswith("::") or is_indented_block)
            ):
                return True
            indent = get_indent_width(line)
        line_below = line
    return False


def _opens_example(text: str) -> bool:
    return text.startswith(_PROMPTS) or (text.startswith("..") and bool(re.match(_CODE_DIRECTIVE, text)))
