"""A plain-string document that generates random edits, as the reference for a server's copy of it."""

import random
import re
import zlib
from typing import Any, NamedTuple


class Codec(NamedTuple):
    """The Python codec of an LSP position encoding, and the size of its code unit."""

    name: str
    code_unit_bytes: int


CODECS = {"utf-8": Codec("utf-8", 1), "utf-16": Codec("utf-16-le", 2), "utf-32": Codec("utf-32-le", 4)}
EDGE_CASE_STRINGS = [
    "🙂", "👩‍💻", "e\u0301", "𠮷", "語", "\ud800", "\t", "\n", "\r\n", "\r", "\f", "\v", "\x85", "\u2028", "\ufeff",
]  # fmt: skip
WORDS = ["The ", "server ", "reads ", "each ", "file", ". ", "For more informa", "# ", "`", "```", '"""', "\n\n"]


class ReferenceText:
    """A document that starts empty, and describes each of its random edits as an LSP content change."""

    def __init__(self, uri: str, encoding: str, rng: random.Random) -> None:
        """Create the document `uri`, with positions in units of `encoding` and random choices from `rng`."""
        self.uri = uri
        self.text = ""
        self._rng = rng
        self._codec = CODECS[encoding]

    def compute_checksum(self) -> int:
        """Return the expected result of `seqassist/checksum`."""
        return zlib.crc32(self.text.encode("utf-8", "surrogatepass"))

    def offset(self) -> int:
        """Return a random offset, but never one between a CR and its LF, which has no LSP position."""
        offset = self._rng.choice([self._rng.randint(0, len(self.text))] * 5 + [0, len(self.text)])
        return offset + (offset > 0 and self.text[offset - 1 : offset + 1] == "\r\n")

    def get_position(self, offset: int) -> dict[str, int]:
        """Return an LSP position for `offset`. At the end of a line or of the text, it can be out of range."""
        lines = re.split("\r\n|\r|\n", self.text[:offset])
        is_out_of_range = self._rng.random() < 0.3
        if is_out_of_range and offset == len(self.text):
            return {"line": len(lines) + self._rng.randrange(3), "character": self._rng.randrange(3)}
        unit_count = len(lines[-1].encode(self._codec.name, "surrogatepass")) // self._codec.code_unit_bytes
        excess_count = 99 if is_out_of_range and self.text[offset] in "\r\n" else 0
        return {"line": len(lines) - 1, "character": unit_count + excess_count}

    def apply_random_change(self, target_length: int) -> dict[str, Any]:
        """Apply and return a random change that keeps the text near `target_length` characters."""
        rng = self._rng
        part_count = rng.choice([0, 1, 1, 2, 12])
        new_text = "".join(rng.choice(rng.choice([WORDS, WORDS, EDGE_CASE_STRINGS])) for _ in range(part_count))
        if rng.random() < 0.01:
            self.text = new_text * (target_length // 100)
            return {"text": self.text}
        start = self.offset()
        end = start
        if rng.random() < 0.3 or len(self.text) > target_length:
            end = min(len(self.text), start + rng.choice([1, 2, 60]))
            end += self.text[end - 1 : end + 1] == "\r\n"
        lsp_range = {"start": self.get_position(start), "end": self.get_position(end)}
        self.text = self.text[:start] + new_text + self.text[end:]
        return {"range": lsp_range, "text": new_text}
