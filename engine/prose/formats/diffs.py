"""Finds the prose in unified diffs: that of the patched files on both sides, and the commit messages."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from seqassist.engine.prose.formats.embedded_code import EmbeddedCode, FormatFactory
from seqassist.engine.prose.formats.plain_text import CommitMessage, Data
from seqassist.engine.prose.positions.lines import find_line_start
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts, read_mapped_text
from seqassist.engine.text.spans import Span

_HUNK_LOOKBACK_CHARACTERS = 50_000
_HEADER_PATTERN = re.compile(
    r"(?m)(?<![^\r\n\ufeff])(?:(?P<message>(?:From|commit) [0-9a-f]{40})"
    r"|--- (?P<old>[^\t\r\n]+)[^\r\n]*[\r\n]+\+\+\+ (?P<new>[^\t\r\n]+)"
    r"|(?P<hunk>@@+) -[^\r\n]*|---(?![^\r\n])|diff -|Index: |\*\*\* |-- (?![^\r\n]))"
)
_COMMENT_BODY_PATTERN = re.compile(r"[ \t]+\*(?:[ /]|$)", re.M)


@dataclass(frozen=True)
class _Section:
    """A part of a diff from `start` on: a commit message, a hunk with `marker_width` marker columns, or a header."""

    start: int
    is_message: bool = False
    marker_width: int = 0
    old_path: str = ""
    new_path: str = ""


def _find_sections(source: str) -> list[_Section]:
    sections = [_Section(0, is_message=not source.startswith(("+", "-", " ")))]
    old_path = ""
    new_path = ""
    for header in _HEADER_PATTERN.finditer(source):
        old_path = header["old"] or old_path
        new_path = header["new"] or new_path
        sections.append(_Section(header.start(), is_message=bool(header["message"])))
        if header["hunk"]:
            sections.append(_Section(header.end(), False, len(header["hunk"]) - 1, old_path, new_path))
    return sections


class Diff(Data):
    """A diff or a patch. It takes no ghost text, and only its commit messages are rewritable."""

    def __init__(self, create_format: FormatFactory) -> None:
        """Read each patched file in the format that `create_format` returns for its name."""
        self._create_format = create_format
        self._sections: list[_Section] = []

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the sections, which the next hover finds again, whatever `offset` is."""
        self._sections = []

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in a commit message."""
        return self._sections[self._find_section(source, offset)].is_message

    def find_candidate(self, source: str, offset: int) -> Span | None:
        """Return the first word of a commit message of `source` from `offset` on, or None."""
        while word := super().find_candidate(source, offset):
            index = self._find_section(source, word[0])
            if self._sections[index].is_message:
                return word
            offset = self._get_section_end(source, index)
        return None

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph at `offset` of `source`, as its side of the patched file has it, or None."""
        code = self._read_section(source, offset)
        return code.find_paragraph_at(offset) if code else None

    def get_inline_rules(self, source: str, offset: int) -> tuple[str, ...]:
        """Return the inline rules of the patched file at `offset` of `source`."""
        code = self._read_section(source, offset)
        return code.get_inline_rules(offset) if code else self.inline_rules

    def is_in_one_section(self, source: str, start: int, end: int) -> bool:
        """Return whether `source[start:end]` is within one commit message, header or hunk."""
        return self._find_section(source, start) == self._find_section(source, end - 1)

    def _find_section(self, source: str, offset: int) -> int:
        self._sections = self._sections or _find_sections(source)
        return bisect_right(self._sections, offset, key=lambda section: section.start) - 1

    def _get_section_end(self, source: str, index: int) -> int:
        return self._sections[index + 1].start if index + 1 < len(self._sections) else len(source)

    def _read_section(self, source: str, offset: int) -> EmbeddedCode | None:
        """Return the commit message, or the side of the hunk, that has `offset` of `source`."""
        from seqassist.engine.prose.formats.source_file import SourceFile

        index = self._find_section(source, offset)
        section = self._sections[index]
        start = max(section.start, find_line_start(source, max(offset - _HUNK_LOOKBACK_CHARACTERS, 0)))
        text = read_mapped_text(source, start, min(self._get_section_end(source, index), offset + self.context_radius))
        if section.is_message:
            header = re.match(r"(?:From|commit) [0-9a-f]{40}.*\n(?:(?:Author|Merge|Date): .*\n)*", text.text)
            return EmbeddedCode(text[header.end() if header else 0 :], CommitMessage())
        width = section.marker_width
        if not width:
            return None
        line_start = find_line_start(source, offset)
        is_old_side = "-" in source[line_start : line_start + width]
        other_marker = "+" if is_old_side else "-"
        lines = [
            line if line.text == "\n" else line[width:]
            for line in text.split_lines()
            if line.text[0] in " +-\n" and other_marker not in line.text[:width]
        ]
        code = join_mapped_texts(lines)
        path = section.old_path if is_old_side else section.new_path
        code_format = self._create_format("", path.strip('" ').rpartition("/")[2])
        if isinstance(code_format, SourceFile) and _COMMENT_BODY_PATTERN.match(code.text.lstrip("\n")):
            code = MappedText("/*" + code.text, (start - 2, start - 1, *code.offsets))  # the hunk starts in a comment
        return EmbeddedCode(code, code_format)
