"""Writes into LaTeX."""

import re

from seqassist.engine.prose.formats.latex_markup import TITLE_COMMANDS
from seqassist.engine.prose.insertion.scanned import ScannedWriter

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "%&$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"[": r"\lbrack{}", "]": r"\rbrack{}"}  # a preceding command would read them as its options
)


class LatexWriter(ScannedWriter):
    """Writes into a LaTeX source."""

    suffix_regex = r"\s*\\(?:newline\b|\\)$"
    title_regex = rf"\s*\\(?!(?:sub)?caption)(?:{TITLE_COMMANDS})\b.*\}}\s*$"
    # Unicode engines read Japanese after a command as a part of its name.
    closing_gap_pattern = re.compile(r"(?<=[A-Za-z])(?=[^\W\d_]|[^\0-~])")
    separator = "{}"

    def escape_word(self, word: str) -> str:
        """Return `word` with LaTeX's special characters escaped."""
        return word.translate(_ESCAPES)

    def create_code(self, code: str) -> str:
        """Return `code` in a `texttt` command."""
        return rf"\texttt{{{self.escape_word(code)}}}"
