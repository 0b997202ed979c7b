"""Writes into Org, which has no escape character, so syntax in a translation becomes full-width."""

import re
from collections.abc import Sequence

from seqassist.engine.prose.insertion.edits import Edit
from seqassist.engine.prose.insertion.scanned import ScannedWriter

_FULL_WIDTH_OFFSET = 0xFEE0  # from an ASCII character to its full-width form
_SPECIAL_PATTERN = re.compile(r"[*_=~\[\]|\\$^]|(?<![A-Za-z0-9+:/])[/+#]|(?<=[{<@:])[{<@:]")
_HEADLINE_LINK_PATTERN = re.compile(r"\[\[(?:file:[^][]*::)?\*?([^][]+)\]")


def _find_link_targets(source: str) -> set[str]:
    return {" ".join(target.split()) for target in _HEADLINE_LINK_PATTERN.findall(source)}


class OrgWriter(ScannedWriter):
    """Writes into an Org source."""

    suffix_regex = r"\s*\\\\\s*$"
    title_regex = r"\*+ |(?i:#\+(?:sub)?title:)"
    opening_gap_pattern = re.compile(r"(?<![\s\-({'\"*/_+\[])(?=[*/_+=~$A-Za-z])")
    closing_gap_pattern = re.compile(r"(?<![\]})>@\s])(?![\s\-.,;:!?')}\[\]\"\\*/_+])")

    def escape_word(self, word: str) -> str:
        """Return `word` with each character that could be Org syntax in its full-width form."""
        return _SPECIAL_PATTERN.sub(lambda special: chr(ord(special[0]) + _FULL_WIDTH_OFFSET), word)

    def create_code(self, code: str) -> str:
        """Return `code` between tildes."""
        return f"~{code}~"

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether `edits` keep the structure, and change no headline that a link names by its text."""
        return not any(map(self._changes_link_target, edits)) and super().preserves_structure(edits)

    def _changes_link_target(self, edit: Edit) -> bool:
        if not re.match(r"\ufeff?\*+ ", self.get_line(edit.offset)):
            return False
        title = self.document_format.find_paragraph_at(self.source, edit.offset - (not edit.length))
        return bool(title and " ".join(title.text.split()) in self.get_reference_names(_find_link_targets))
