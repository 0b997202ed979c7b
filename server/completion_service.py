"""Serves completions: owns the completion worker, the per-document drafts and the background indexer."""

from collections.abc import Callable
from functools import partial

from cachetools import LRUCache

from seqassist.engine.completion import Completer, Draft
from seqassist.engine.filesystem import MAX_FILE_BYTES
from seqassist.server.background_indexer import BackgroundIndexer
from seqassist.server.document import Document
from seqassist.server.model_worker import ModelThread, ModelWorker
from seqassist.server.request_priority import RequestPriority

# A document whose draft was evicted needs a new prefill, as after a distant caret move.
MIN_DRAFT_COUNT = 2
MAX_DRAFT_COUNT = 6
KV_CACHE_BUDGET_BYTES = 300_000_000  # for all drafts together


class CompletionService:
    """Computes suggestions for open documents, and keeps their text in the workspace index."""

    def __init__(self, load_completer: Callable[[], Completer], priority: RequestPriority, thread: ModelThread) -> None:
        """Call `load_completer` on `thread`. Each completion request is registered with `priority`."""
        self._priority = priority
        self.worker = ModelWorker(partial(self._load_model, load_completer), thread)
        self.indexer = BackgroundIndexer(self.worker.report_error)
        # Only the worker's thread accesses the drafts. The capacity is known when the model is loaded.
        self._drafts: LRUCache[str, Draft] = LRUCache(MIN_DRAFT_COUNT)
        self._active_document: Document | None = None
        self._is_active_document_edited = False

    def _load_model(self, load_completer: Callable[[], Completer]) -> Completer:
        completer = load_completer()
        draft_count = KV_CACHE_BUDGET_BYTES // max(1, completer.cache_bytes_per_draft)
        self._drafts = LRUCache(min(MAX_DRAFT_COUNT, max(MIN_DRAFT_COUNT, draft_count)))
        self.indexer.start(completer.workspace)
        return completer

    def stop(self) -> None:
        """Stop indexing, and free the drafts and the model after the queued jobs."""
        self.indexer.stop()
        self.worker.submit_job(lambda _: self._drafts.clear())
        self.worker.stop()

    def index_document(self, document: Document) -> None:
        """Queue the text of `document` for the workspace index, unless it is a file of secrets."""
        if not document.is_secret:
            self.indexer.set_text(document.name, document.buffer[:MAX_FILE_BYTES])

    def record_edit(self, document: Document) -> None:
        """Mark `document` for indexing when another one becomes active. Until then, its draft indexes its text."""
        self._activate_document(document)
        self._is_active_document_edited = True

    def _activate_document(self, document: Document) -> None:
        if document is not self._active_document:
            if self._active_document and self._is_active_document_edited:
                self.index_document(self._active_document)
            self._active_document = document
            self._is_active_document_edited = False

    def remove_document(self, document: Document) -> None:
        """Remove `document` from the workspace index, and free its draft."""
        if document is self._active_document:
            self._active_document = None
        self.indexer.set_text(document.name, None)
        self.worker.submit_job(lambda _: self._drafts.pop(document.name, None))

    def _get_draft(self, completer: Completer, name: str) -> Draft:
        if name not in self._drafts:
            self._drafts[name] = completer.draft(name)
        return self._drafts[name]

    async def get_completions(self, document: Document, offset: int, eagerness: str | None) -> list[str]:
        """Return at most one suggestion at `offset` of `document`, or several candidates if `eagerness` is None."""
        if not document.accepts_suggestions(offset):
            return []
        self._activate_document(document)
        window = document.buffer.get_context_window(offset)
        revision = document.revision

        def compute_completions(completer: Completer) -> list[str]:
            if document.revision != revision:  # a later edit made this request stale
                return []
            draft = self._get_draft(completer, document.name)
            if eagerness:
                return [draft.suggest(window.text, window.caret, eagerness)]
            return draft.candidates(window.text, window.caret)

        self.indexer.request_scan_if_due()
        with self._priority.track_completion_request():
            return list(filter(None, await self.worker.run_job(compute_completions) or []))
