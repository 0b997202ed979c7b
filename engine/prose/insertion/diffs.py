"""Writes into the commit messages of a patch."""

import re
from collections.abc import Sequence

from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.writer import Writer
from seqassist.engine.prose.positions.lines import find_line_end, find_line_start

_PATCH_START = r"(?:---(?:\s|$)|diff -|Index: |@@)"


class PatchMessageWriter(Writer):
    """Writes into a commit message, which a line that looks like the start of a patch would end."""

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether no line that `edits` change starts like a patch."""
        start = find_line_start(self.source, edits[0].offset)
        end = find_line_end(self.source, edits[-1].offset + edits[-1].length)
        return not re.search(rf"(?m)^{_PATCH_START}", apply_edits(self.source, start, end, edits))
