"""The writer for text beside which nothing can be inserted."""

from collections.abc import Sequence

from seqassist.engine.prose.insertion.edits import Edit
from seqassist.engine.prose.insertion.writer import Writer


class RefusingWriter(Writer):
    """Refuses every edit."""

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return False for any `edits`."""
        return False
