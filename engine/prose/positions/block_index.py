"""Indexes delimited blocks, such as code fences, incrementally up to the largest queried offset."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from seqassist.engine.prose.positions.lines import find_line_end, find_line_start
from seqassist.engine.text.spans import Span


class _BlockBody(NamedTuple):
    """The offset at which the body of a block starts, and the pattern that closes the block."""

    start: int
    closer_pattern: re.Pattern[str]


class BlockIndex:
    """An incremental index of the blocks whose first line matches the regular expression `opener`.

    `hint` is a cheaper regular expression that prefilters lines. `get_closer_regex` maps a match of `opener` to the
    regular expression that closes its block.
    """

    def __init__(self, hint: str, opener: str, get_closer_regex: Callable[[re.Match[str]], str]) -> None:
        self._hint_pattern = re.compile(hint)
        self._opener_pattern = re.compile(rf"(?<![^\r\n])\ufeff?(?:{opener})")
        self._get_closer_regex = get_closer_regex
        self._starts: list[int] = []
        self._bodies: list[_BlockBody] = []
        self._ends: list[int] = []  # has no entry for a last block that is still open
        self._scanned_offset = -1

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        self._scanned_offset = min(self._scanned_offset, offset - 1)

    def contains_offset(self, source: str, offset: int) -> bool:
        """Return whether `offset` of `source` is in a block, including its opening and closing lines."""
        end = find_line_end(source, offset)
        if end > self._scanned_offset:
            self._scan(source, end)
        return bisect_right(self._starts, offset) > bisect_left(self._ends, offset)

    def find_block_span(self, source: str, offset: int, radius: int) -> Span:
        """Return the span of the block that contains `offset` of `source`, cut `radius` characters after `offset`."""
        end = min(offset + radius, len(source))
        self.contains_offset(source, end)
        index = bisect_right(self._starts, offset) - 1
        return self._starts[index], min([end, *self._ends[index : index + 1]])

    def _scan(self, source: str, end: int) -> None:
        # Rescan one extra line, because a block in a quote or list ends when the next line exits that container.
        resume_offset = find_line_start(source, max(find_line_start(source, max(self._scanned_offset, 0)) - 2, 0))
        retained_count = bisect_left(self._starts, resume_offset)
        del (
            self._starts[retained_count:],
            self._bodies[retained_count:],
            self._ends[bisect_left(self._ends, resume_offset) :],
        )
        position = max(resume_offset - 1, 0)
        while True:
            if len(self._ends) < len(self._starts):
                body = self._bodies[-1]
                if not (closing := body.closer_pattern.search(source, max(position, body.start), end)):
                    break
                position = find_line_end(source, closing.end())
                self._ends.append(position)
            if not (hint := self._hint_pattern.search(source, position, end)):
                break
            start = find_line_start(source, hint.start())
            position = find_line_end(source, hint.start())
            if opening := self._opener_pattern.match(source, start, position):
                position = opening.end()
                self._starts.append(start)
                self._bodies.append(_BlockBody(position, re.compile(self._get_closer_regex(opening))))
        self._scanned_offset = end
