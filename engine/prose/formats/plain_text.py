"""Formats that are prose unless marked otherwise: plain text, mail and commit messages.

`PlainText` is the interface of a format. Three methods classify the text near an offset, each with bounded work:

- `is_prose`: ghost text may appear there.
- `get_context_lines`: the text is hoverable if it is in these lines. Strings and YAML values are hover-only.
- `is_rewritable`: Insert Translation and whole-file translation may write its translation. The default follows
  `is_prose`; quoted mail and a PO `msgid` are rewritable without taking ghost text.

`inline_rules` (see `inline_markup`) turn a paragraph into a segment, and `insertion.writer_registry` selects the
writer of each format.
"""

import re

from seqassist.engine.prose.positions.block_index import BlockIndex
from seqassist.engine.prose.positions.lines import CONTEXT_RADIUS_CHARACTERS, find_line_start
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts, read_mapped_text
from seqassist.engine.prose.segmentation import inline_markup
from seqassist.engine.prose.segmentation.indented_code import is_indented_code
from seqassist.engine.prose.segmentation.mail_headers import is_header_line
from seqassist.engine.text.spans import Span

_WORD_PATTERN = re.compile(r"[A-Za-z]+")


def _unfold_subjects(lines: list[MappedText]) -> list[MappedText]:
    """Return `lines` with each `Subject:` header and its indented continuation lines joined into one item."""
    unfolded: list[MappedText] = []
    for line in lines:
        if unfolded and unfolded[-1].text.startswith("Subject:") and re.match(r"[ \t]+\S", line.text):
            unfolded[-1] = join_mapped_texts([unfolded[-1], line])
        else:
            unfolded.append(line)
    return unfolded


class PlainText:
    """The plain text format, and the base class of every format. `inline_rules` describe its inline markup."""

    inline_rules: tuple[str, ...] = inline_markup.COMMON_RULES
    # The characters that `get_context_lines` reads on each side. The document walk raises it for a long paragraph.
    context_radius = CONTEXT_RADIUS_CHARACTERS
    _block_index: BlockIndex | None = None

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        if self._block_index:
            self._block_index.invalidate_from_offset(offset)

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether a word typed at `offset` of `source` would be prose."""
        return not (self._block_index and self._block_index.contains_offset(source, offset))

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether a translation may be written for the hoverable character `source[offset]`."""
        return self.is_prose(source, offset + 1)

    def load_document(self, source: str) -> None:
        """Prepare for a walk over all of `source`. A format may parse it once here, instead of near each offset."""

    def find_candidate(self, source: str, offset: int) -> Span | None:
        """Return the first word of `source` from `offset` on that may be rewritable, or None.

        The document walk looks up the paragraph of each candidate. A format overrides this to skip code faster.
        """
        word = _WORD_PATTERN.search(source, offset)
        return word.span() if word else None

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph at `offset` of `source`, with its inline markup and without its markers, or None."""
        from seqassist.engine.prose.segmentation.paragraphs import find_paragraph_at  # `is_prose` does not need it

        return find_paragraph_at(_unfold_subjects(self.get_context_lines(source, offset)), offset)

    def get_inline_rules(self, source: str, offset: int) -> tuple[str, ...]:
        """Return the inline rules of the paragraph at `offset` of `source`."""
        return self.inline_rules

    def get_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return lines of `source` that include the paragraph at `offset`, or an empty list if it is not hoverable."""
        return self.read_context_lines(source, offset) if self.is_prose(source, offset) else []

    def read_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return the lines of `source` within `context_radius` of `offset`. Those in an indexed block are empty."""
        lines = read_mapped_text(
            source, find_line_start(source, max(offset - self.context_radius, 0)), offset + self.context_radius
        ).split_lines()
        if block_index := self._block_index:
            return [line[:0] if block_index.contains_offset(source, line.offsets[0]) else line for line in lines]
        return lines


class Data(PlainText):
    """A data file, or code that has no lexer. It supports hovers, but not completion or insertion."""

    def is_prose(self, source: str, offset: int) -> bool:
        """Return False for every `offset` of `source`."""
        return False

    def get_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return the lines of `source` around `offset`, read as plain text."""
        return self.read_context_lines(source, offset)


class Mail(PlainText):
    """An email message: prose with fenced code, and optionally a patch that extends to the end of the source."""

    def __init__(self) -> None:
        self._block_index = BlockIndex(
            hint="```|diff --git",
            opener=r"[ \t>]*(```)[^`]*$|diff --git ",
            get_closer_regex=lambda opening: "```" if opening[1] else r"\A",
        )

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether `offset` of `source` is in the writer's own text: not in a header, a quote or code."""
        is_quoted = source.startswith((">", "\ufeff>"), find_line_start(source, offset))
        return not is_quoted and self._is_text(source, offset)

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in text, including quoted text, and not in indented code."""
        return self._is_text(source, offset) and not is_indented_code(source, offset)

    def get_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return the lines of `source` around `offset`, with those that are not text empty."""
        lines = self.read_context_lines(source, offset) if self._is_text(source, offset) else []
        return [line if line.text and self._is_text(source, line.offsets[0]) else line[:0] for line in lines]

    def _is_text(self, source: str, offset: int) -> bool:
        return super().is_prose(source, offset) and not is_header_line(source, offset)


class CommitMessage(Mail):
    """A commit message, which is read like an email except for Git's comment lines."""

    def _is_text(self, source: str, offset: int) -> bool:
        is_git_comment = source.startswith(("#", "\ufeff#", "JJ: "), find_line_start(source, offset))
        return not is_git_comment and super()._is_text(source, offset)
