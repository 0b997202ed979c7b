"""English-Japanese dictionary lookup, with which a reader can verify a translation."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from seqassist.engine.filesystem.asset_paths import ASSETS_DIRECTORY
from seqassist.engine.text.lexicon import find_base_forms


@dataclass(frozen=True)
class Entry:
    """An English headword and its Japanese senses, which are separated by 、."""

    word: str
    senses: str


class _Row(NamedTuple):
    """One line of the dictionary file. Either `senses` or `base_form` can be empty."""

    word: str
    senses: str
    base_form: str


@cache
def _read_lines() -> list[bytes]:
    """Return the sorted, tab-separated lines of the dictionary file."""
    return (ASSETS_DIRECTORY / "gloss" / "gloss.tsv").read_bytes().splitlines()


class Glossary:
    """The bundled English-Japanese dictionary."""

    def __init__(self) -> None:
        self._lines = _read_lines()

    def _find_row(self, word: str) -> _Row | None:
        prefix = word.encode("utf-8", "replace") + b"\t"
        index = bisect_left(self._lines, prefix)
        if index < len(self._lines) and self._lines[index].startswith(prefix):
            return _Row(*self._lines[index].decode().split("\t"))
        return None

    def look_up(self, word: str) -> list[Entry]:
        """Return the entries of the base form of `word`, then of `word` itself: "saw" gives "see" and "saw"."""
        word = word.replace("’", "'")
        spellings = dict.fromkeys([word.lower(), word])  # The capital may be due to the start of a sentence.
        exact_rows = [row for row in map(self._find_row, spellings) if row]
        rows = [*(self._find_row(row.base_form) for row in exact_rows if row.base_form), *exact_rows]
        if not exact_rows:
            base_forms = (base_form for spelling in spellings for base_form in find_base_forms(spelling))
            rows = [next((row for row in map(self._find_row, base_forms) if row and row.senses), None)]
        return [Entry(row.word, row.senses) for row in rows if row and row.senses]
