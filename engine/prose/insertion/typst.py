"""Writes into Typst."""

import re

from seqassist.engine.prose.insertion.scanned import ScannedWriter

_SPECIAL_PATTERN = re.compile(r"[\\#$*_`<@\[\]~]|/(?=[/*]|$)|^[=+-]")


class TypstWriter(ScannedWriter):
    """Writes into a Typst source."""

    suffix_regex = r"(?:\s*<[\w.:-]+>|\s*\\)+$"
    title_regex = r"\s*=+ "
    # A delimiter between two letters is text, except beside kana and kanji, which do not include the long vowel mark.
    opening_gap_pattern = re.compile(r"(?<=[A-Za-z0-9ー])(?=[*_])")
    # Japanese would continue a label, a name or a URL, and a bracket or a field would continue a call.
    closing_gap_pattern = re.compile(
        r"(?<=[*_])(?=[A-Za-z0-9ー])|(?<=[A-Za-z0-9/])(?=[^\W_]|[-:]\w)|(?<![*_`$>\s])(?=[(\[;]|\.\w)"
    )

    def escape_word(self, word: str) -> str:
        """Return `word` with a backslash before each character that could be Typst syntax."""
        return _SPECIAL_PATTERN.sub(r"\\\g<0>", word)
