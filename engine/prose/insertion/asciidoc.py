"""Writes into AsciiDoc. Syntax in a translation becomes character references, which are text in every context."""

import re
from collections.abc import Sequence

from seqassist.engine.prose.insertion.edits import Edit
from seqassist.engine.prose.insertion.scanned import ScannedWriter
from seqassist.engine.prose.positions.lines import NEWLINE, find_line_end

_SPECIAL_PATTERN = re.compile(r"[*_`#^~+\[\]{|\\]|&(?=#?\w+;)|([<:;($])(?=\1)|^[=.](?![\d.])(?=.)")
_REFERENCE_PATTERN = re.compile(r"(?:<<|xref:)(?:[^\s#,>\[]*#)?([^,>\[\r\n]+)")
_SECTION_TITLE_PATTERN = re.compile(r"=+ +(.+)")
_UNDERLINE_PATTERN = re.compile(rf"{NEWLINE}([-=~^+])\1+(?![^\r\n])")
_MAX_UNDERLINE_DIFFERENCE = 1  # between the lengths of a two-line title and its underline


def _normalize_name(name: str) -> str:
    """Return the words of `name`, which are the same for a section's title and its generated identifier."""
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def _find_generated_references(source: str) -> set[str]:
    """Return the normalized names of the cross references of `source` that no explicit anchor defines."""
    anchors = set(re.findall(r"\[[\[#]([\w:.-]+)", source))
    return {_normalize_name(name) for name in _REFERENCE_PATTERN.findall(source) if name not in anchors}


class AsciiDocWriter(ScannedWriter):
    """Writes into an AsciiDoc source."""

    suffix_regex = r" \+\s*$"
    title_regex = r"[=#]+ |\.[^\s.]"
    opening_gap_pattern = re.compile(r"(?:(?<=[\w;:}<>&])(?<!_)(?=[*_`#+\[])|(?<![\s(\[*_<>])(?=\w+://))(?!\[\[)")
    closing_gap_pattern = re.compile(r"(?<=[*_`#+])(?=[^\W_])|(?<=[A-Za-z0-9/])(?=[^\0-~])")

    def escape_word(self, word: str) -> str:
        """Return `word` with each character that could be AsciiDoc syntax as a character reference."""
        return _SPECIAL_PATTERN.sub(lambda special: f"&#{ord(special[0])};", word)

    def create_code(self, code: str) -> str:
        """Return `code` as literal monospace text."""
        return f"`+{code}+`"

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether `edits` keep the structure, and change no title whose text or length is syntax."""
        return not any(self._is_fixed_title(edit.offset) for edit in edits) and super().preserves_structure(edits)

    def _is_fixed_title(self, offset: int) -> bool:
        line = self.get_line(offset).removeprefix("\ufeff")
        if title := _SECTION_TITLE_PATTERN.match(line):
            return _normalize_name(title[1]) in self.get_reference_names(_find_generated_references)
        underline = _UNDERLINE_PATTERN.match(self.source, find_line_end(self.source, offset))
        return bool(underline and abs(len(underline[0].strip()) - len(line)) <= _MAX_UNDERLINE_DIFFERENCE)
