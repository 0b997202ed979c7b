"""Finds the tokens of template languages, which can be long or nested: `{{< ref "a.md" >}}`, `${a:-${b}}`."""

import re
from collections.abc import Iterator

from seqassist.engine.text.spans import Span

# A brace in a code span or in quotes does not count toward the nesting depth.
_BRACE_PATTERN = re.compile(
    r"""(?<!`)(`++).{1,300}?\1|(["'])[{}]{1,2}\2(?=[^{}]{0,80}[}%]\})|(?P<opener>[$#%]?\{)|(?P<closer>\})"""
)
_TEMPLATE_OPENER_PATTERN = re.compile(r"[$#%]\{|\{[{%#]|\{\w+, *(?:plural|select|selectordinal),")
_SCRIPTLET_PATTERN = re.compile(r"(?<!%)<%(?:[^%<]|%(?!>)|<(?!%))++%>|\$\((?:[^()]|\([^()]*+\))++\)")


def find_template_tokens(text: str) -> Iterator[Span]:
    """Yield the span of each template token in `text`. The spans of nested tokens overlap."""
    opener_offsets = []
    for match in _BRACE_PATTERN.finditer(text):
        if match["opener"]:
            opener_offsets.append(match.start())
        elif match["closer"] and opener_offsets:
            start = opener_offsets.pop()
            if _TEMPLATE_OPENER_PATTERN.match(text, start):
                yield start, match.end()
    yield from (match.span() for match in _SCRIPTLET_PATTERN.finditer(text))
