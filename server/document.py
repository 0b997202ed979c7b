"""An open document: its text, its revision, and which of its offsets are in prose."""

from functools import cached_property
from pathlib import Path, PureWindowsPath

from lsprotocol import types
from pygls.uris import to_fs_path, urlparse

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose import ProseClassificationCache, ProseParser
from seqassist.engine.text import Span, is_key_file
from seqassist.server.text_buffer import TextBuffer

MAX_DOCUMENT_CHARACTERS = 20_000_000
_REVISION_URI_PREFIX = "git:"  # VS Code's scheme for the old side of a diff


def convert_uri_to_path(uri: str) -> Path | None:
    """Return the file system path of `uri`, or None if it is not a file URI."""
    path = to_fs_path(uri)
    return Path(path) if path else None


def _is_lf_only(client_name: str, text: str) -> bool:
    """Return whether only LF ends a line. Neovim ends one at CR only under `fileformat=mac`, where `text` has no LF."""
    return client_name == "Neovim" and ("\n" in text or "\r" not in text)


def _check_length(character_count: int) -> None:
    if character_count > MAX_DOCUMENT_CHARACTERS:
        raise SeqassistError(f"it has {character_count:,} characters, and the limit is {MAX_DOCUMENT_CHARACTERS:,}")


class Document:
    """The server's copy of an open document. A request is stale if `revision` has changed since it arrived."""

    def __init__(self, item: types.TextDocumentItem, encoding: str, client_name: str = "") -> None:
        """Open `item`, whose positions count units of `encoding` and lines as the editor `client_name` does."""
        _check_length(len(item.text))
        uri_path = urlparse(item.uri)[2]
        self.name = str(convert_uri_to_path(item.uri) or item.uri)
        self.language = item.language_id
        self.is_secret = item.language_id == "dotenv" or is_key_file(uri_path)
        self.is_old_revision = item.uri.startswith(_REVISION_URI_PREFIX)
        self.file_name = PureWindowsPath(uri_path).name  # this class accepts both separators
        self.buffer = TextBuffer(item.text, encoding, is_lf_only=_is_lf_only(client_name, item.text))
        self.revision = 0
        self._first_changed_offset = MAX_DOCUMENT_CHARACTERS
        # Parsers take the whole text as one string, and joining a large one at each keystroke would be slow.
        self._classification_cache: ProseClassificationCache[TextBuffer] = ProseClassificationCache(
            lambda buffer, offset: self._parser.is_prose(buffer.text, offset)
        )

    @cached_property
    def _parser(self) -> ProseParser:
        return ProseParser(self.language, self.file_name)

    def get_span(self, lsp_range: types.Range) -> Span:
        """Return the offsets of the two ends of `lsp_range`, in ascending order."""
        start, end = sorted(map(self.buffer.get_offset, (lsp_range.start, lsp_range.end)))
        return start, end

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        """Apply a partial or full `change`. Raise `SeqassistError` if the result would be too long."""
        start = 0
        end = len(self.buffer)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self.get_span(change.range)
        _check_length(len(self.buffer) - (end - start) + len(change.text))
        self.buffer.replace_text(start, end, change.text)
        self._parser.invalidate_from_offset(start)
        self._classification_cache.invalidate_from_offset(start)
        self._first_changed_offset = min(self._first_changed_offset, start)
        self.revision += 1

    def take_first_changed_offset(self) -> int:
        """Return the lowest offset that changed since the last call, for a parser on another thread.

        Without a change, the result is `MAX_DOCUMENT_CHARACTERS`.
        """
        offset = self._first_changed_offset
        self._first_changed_offset = MAX_DOCUMENT_CHARACTERS
        return offset

    def accepts_suggestions(self, offset: int) -> bool:
        """Return whether `offset` is in prose, and the document is not a file of secrets."""
        return not self.is_secret and self._classification_cache.is_prose(self.buffer, offset)
