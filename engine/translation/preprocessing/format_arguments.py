"""Finds the format specifiers that take their arguments by position, such as `%s` and `{}`."""

import re

# `%%` is matched so that its second character does not start a specifier. It has no group.
_SPECIFIER_PATTERN = re.compile(
    r"%%|(?P<printf>%[-+#0]?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[zjtLq])?[A-Za-z@])"
    r"|(?<![{$#%])(?P<brace>\{(?:[:!][^{}]*+)?\})(?!\})"
)
_NON_FORMAT_PATTERN = re.compile(r"\A`|\A%[A-Z_]{2,}%|://.*%[0-9A-Fa-f]{2}")  # Code, %PATH% and encoded URLs.


def find_specifiers(literal_text: str) -> list[re.Match[str]]:
    """Return the unnumbered specifiers in `literal_text`. The `lastgroup` of each is "printf" or "brace"."""
    matches = [match for match in _SPECIFIER_PATTERN.finditer(literal_text) if match.lastgroup]
    return [] if matches and _NON_FORMAT_PATTERN.search(literal_text) else matches
