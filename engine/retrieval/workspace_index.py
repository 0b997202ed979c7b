"""The n-gram index that all documents share. It covers the workspace files, overridden by the open documents."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from cachetools import FIFOCache

from seqassist.engine.filesystem.directory_walk import MAX_FILE_BYTES, FileEntry, WarningCallback, find_workspace_files
from seqassist.engine.filesystem.git_ignore import find_ignored_files
from seqassist.engine.retrieval.ngram_index import NgramIndex, tokenize_without_secrets
from seqassist.engine.retrieval.token_features import compute_token_features
from seqassist.engine.retrieval.unique_strings import TokenizedText, locate_strings, mask_unique_strings
from seqassist.engine.text.secret_paths import is_secret_file
from seqassist.engine.text.unicode import count_characters
from seqassist.engine.tokenizers.base import Tokenizer

MAX_OPEN_TOKENS = 2_000_000  # The total of all open documents. The least recently updated one is evicted first.


class WorkspaceIndex:
    """The indexed texts of a workspace, which are never written to disk.

    Only one thread may call the methods. Any thread may read `index`, which `publish` replaces atomically.
    """

    def __init__(self, tokenizer: Tokenizer, yield_control: Callable[[], object] = lambda: None) -> None:
        """Publish an empty index for `tokenizer`.

        `yield_control` is called between units of work, so that a server can handle keystrokes first.
        """
        self._tokenizer = tokenizer
        self.static_token_features = compute_token_features(tokenizer)
        self._character_counts = np.array([count_characters(piece) for piece in tokenizer.token_bytes])
        self._files: dict[FileEntry, TokenizedText] = {}
        self._open_documents: FIFOCache[str, TokenizedText] = FIFOCache(
            MAX_OPEN_TOKENS, getsizeof=lambda document: len(document.tokens)
        )
        self._ignored_paths: set[Path] = set()  # The open documents that git ignores.
        self._yield_control = yield_control
        self._is_stale = True
        self.publish()

    def _tokenize(self, text: str) -> TokenizedText:
        tokens = tokenize_without_secrets(self._tokenizer, text, self._yield_control)
        return locate_strings(self._tokenizer, tokens, self._character_counts)

    def scan(self, roots: Iterable[Path | str] | Path | str, warn: WarningCallback = lambda _: None) -> None:
        """Replace the indexed files with those under the directories `roots`, reading only files that changed.

        `roots` can also be a single directory. `warn` receives the reason for each directory that is skipped because
        its ignore rules cannot be read.
        """
        if isinstance(roots, Path | str):  # Iterating over a string would treat each "/" as a root.
            roots = [roots]
        old_files = self._files
        new_files = {}
        try:
            for file in find_workspace_files(map(Path, roots), self._yield_control, warn):
                self._yield_control()
                new_files[file] = old_files[file] if file in old_files else self._tokenize(file.read())
        finally:  # After an error, a file that was not listed again may have become ignored.
            self._files = new_files
            self._is_stale |= new_files.keys() != old_files.keys()

    def set_text(self, name: str, text: str | None) -> None:
        """Set the `text` of the open document `name`, which overrides the file at that path. None closes it."""
        self._open_documents.pop(name, None)
        self._is_stale = True
        # U+FFFD means that the editor chose the wrong encoding, which garbles the labels of secrets.
        if text is not None and not is_secret_file(name) and "\ufffd" not in text:
            self._open_documents[name] = self._tokenize(text[:MAX_FILE_BYTES])

    def publish(self) -> None:
        """Rebuild `index` if any text changed. An open document that git ignores is excluded."""
        texts = {str(file.path): text for file, text in self._files.items()}
        unscanned_paths = (Path(name) for name in self._open_documents if name not in texts)
        ignored_paths = find_ignored_files(path for path in unscanned_paths if path.is_absolute())
        if self._is_stale or ignored_paths != self._ignored_paths:
            texts |= {name: text for name, text in self._open_documents.items() if Path(name) not in ignored_paths}
            self.index = NgramIndex(mask_unique_strings(texts), len(self._tokenizer), self._yield_control)
            self._ignored_paths = ignored_paths
            self._is_stale = False
