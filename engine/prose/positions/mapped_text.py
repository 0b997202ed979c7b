"""Maps each character of a transformed text to its offset in the source."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from seqassist.engine.text.spans import Span
from seqassist.engine.text.unicode import normalize_line_ends


@dataclass(frozen=True)
class MappedText:
    """A `text` with the source offset of each character in `offsets`, which is ascending."""

    text: str
    offsets: tuple[int, ...]

    def __getitem__(self, part: slice) -> MappedText:
        return MappedText(self.text[part], self.offsets[part])

    def find_index(self, offset: int) -> int | None:
        """Return the index in `text` of the source offset `offset`, or None if no character maps to it."""
        index = bisect_left(self.offsets, offset)
        return index if self.offsets[index : index + 1] == (offset,) else None

    def get_source_span(self, start: int, end: int) -> Span:
        """Return the source span of `text[start:end]`, which must not be empty."""
        return self.offsets[start], self.offsets[end - 1] + 1

    def slice_by_source_range(self, start: int, end: int) -> MappedText:
        """Return the characters whose source offsets are in the half-open range from `start` to `end`."""
        return self[bisect_left(self.offsets, start) : bisect_left(self.offsets, end)]

    def split_lines(self) -> list[MappedText]:
        """Return the lines of `text`, each with its line feed."""
        lines = []
        start = 0
        while start < len(self.text):
            end = self.text.find("\n", start) + 1 or len(self.text)
            lines.append(self[start:end])
            start = end
        return lines


def read_mapped_text(source: str, start: int, end: int) -> MappedText:
    """Return `source[start:end]` without a BOM, and with every line ending normalized to LF."""
    if start == 0 and source.startswith("\ufeff"):
        start = 1
    text = source[start:end]
    if "\r" not in text:
        return MappedText(text, tuple(range(start, start + len(text))))
    offsets = (offset for offset, pair in enumerate(zip(" " + text, text, strict=False), start) if pair != ("\r", "\n"))
    return MappedText(normalize_line_ends(text), tuple(offsets))


def join_mapped_texts(parts: Sequence[MappedText]) -> MappedText:
    """Return the concatenation of `parts`."""
    return MappedText("".join(part.text for part in parts), tuple(chain.from_iterable(part.offsets for part in parts)))
