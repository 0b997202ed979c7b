"""Finds the messages of a gettext catalog. They are hoverable, and whole-file translation fills empty `msgstr`."""

import re
from dataclasses import dataclass

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose.formats.plain_text import Data
from seqassist.engine.prose.positions.lines import find_line_start
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts, read_mapped_text
from seqassist.engine.prose.segmentation.inline_markup import BARE_URL
from seqassist.engine.text.spans import Span

_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
_STRINGS = rf"{_STRING}(?:\s*+{_STRING})*+"
_STRING_PATTERN = re.compile(_STRING)
_ENTRY_PATTERN = re.compile(
    rf"(?<![^\r\n\ufeff])msgid\s*(?P<singular>{_STRINGS})(?:\s*msgid_plural\s*(?P<plural>{_STRINGS}))?"
    rf"(?P<translations>(?:\s*msgstr(?:\[\d+\])?\s*{_STRINGS})*+)"
)
_EMPTY_TRANSLATIONS_PATTERN = re.compile(r'(?:\s*msgstr(?:\[\d+\])?(?:\s*"")++)++')
_CHARSET_PATTERN = re.compile(r"charset=(?!(?i:utf-?8|charset)\b)([\w-]+)")
_COMMENT_PATTERN = re.compile(r"#\.? ")
_INLINE_RULES = (
    r"\\(?P<literal>[\"\\])",
    r"(?P<break>(?:\\[nr])+|\\t)",
    r"(?P<token>\\(?:[0-7]{1,3}|x[0-9A-Fa-f]+|[a-z]))",
    r"`(?P<code>[^`']+)`",
    r"<(a|b|i|u|em|strong|span|small|big|tt|code)(?:\s[^<>]*)?>(?P<text>[^<>]+)</\1>",
    BARE_URL,
    r"(?P<symbol>&#?\w{2,8};)",
)


@dataclass(frozen=True)
class Entry:
    """An entry whose `msgid` keyword is at `start`, with the spans of its quoted strings and of its `msgstr` lines."""

    start: int
    singular: Span
    message: Span  # the plural if there is one, since Japanese uses one form for every number
    translations: Span
    is_untranslated: bool


def _create_entry(match: re.Match[str]) -> Entry:
    message = match.span("plural" if match["plural"] else "singular")
    is_untranslated = bool(_EMPTY_TRANSLATIONS_PATTERN.fullmatch(match["translations"]))
    return Entry(match.start(), match.span("singular"), message, match.span("translations"), is_untranslated)


def find_entry(source: str, offset: int) -> Entry | None:
    """Return the entry of `source` whose `msgid` or `msgid_plural` has `offset`, or None."""
    start = offset
    while (start := source.rfind("msgid", 0, start)) >= 0:
        if match := _ENTRY_PATTERN.match(source, start):
            return _create_entry(match) if offset < match.start("translations") else None
    return None


def read_strings(source: str, span: Span) -> MappedText:
    """Return the concatenated content of the quoted strings in `span` of `source`, with its escape sequences."""
    strings = _STRING_PATTERN.finditer(source, *span)
    return join_mapped_texts([read_mapped_text(source, string.start() + 1, string.end() - 1) for string in strings])


def read_header(source: str) -> str:
    """Return the metadata of the catalog `source`, or an empty string if it has none."""
    match = _ENTRY_PATTERN.search(source)
    if not match or read_strings(source, match.span("singular")).text:
        return ""
    return read_strings(source, match.span("translations")).text


class GettextCatalog(Data):
    """A PO or POT file. It takes no ghost text."""

    inline_rules = _INLINE_RULES

    def load_document(self, source: str) -> None:
        """Raise SeqassistError if the header of `source` declares a charset other than UTF-8."""
        if charset := _CHARSET_PATTERN.search(read_header(source)):
            raise SeqassistError(
                f"the catalog declares charset={charset[1]}: convert it with `msgconv --to-code=UTF-8`"
            )

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in the message of an entry whose `msgstr` is empty."""
        entry = find_entry(source, offset)
        return bool(entry and entry.is_untranslated and entry.message[0] <= offset)

    def find_candidate(self, source: str, offset: int) -> Span | None:
        """Return the span of the first untranslated message of `source` from `offset` on, or None."""
        for entry in map(_create_entry, _ENTRY_PATTERN.finditer(source, offset)):
            if entry.is_untranslated and (message := read_strings(source, entry.message)).text:
                return message.offsets[0], entry.message[1]
        return None

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the message or the comment paragraph at `offset` of `source`, or None."""
        if _COMMENT_PATTERN.match(source, find_line_start(source, offset)):
            return super().find_paragraph_at(source, offset)
        entry = find_entry(source, offset)
        message = entry and read_strings(source, entry.message if entry.message[0] <= offset else entry.singular)
        return message if message and message.find_index(offset) is not None else None

    def get_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return the text of the comment lines around `offset` of `source`. Other lines are empty."""
        return [
            line[marker.end() :] if (marker := _COMMENT_PATTERN.match(line.text)) else line[:0]
            for line in self.read_context_lines(source, offset)
        ]
