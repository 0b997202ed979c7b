"""Serves hovers and selections. Parsing and translation run on the model's thread, so they do not delay keystrokes."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types

from seqassist.engine.dictionary import Glossary
from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose import ProseParser, SourceSentence, find_selected_sentences
from seqassist.engine.text import Span
from seqassist.server.document import Document
from seqassist.server.hover_style import HoverStyle
from seqassist.server.model_worker import ModelStatus, ModelThread, ModelWorker
from seqassist.server.request_priority import RequestPriority
from seqassist.server.selection_translation import (
    MAX_SELECTION_CHARACTERS,
    SentenceTranslation,
    TranslatedSelection,
    plan_selection_insertion,
    serialize_selection,
)
from seqassist.server.settings import ModelOptions

if TYPE_CHECKING:
    from seqassist.engine.translation import Translation

MAX_CACHED_TRANSLATION_COUNT = 256
BATCH_SENTENCE_COUNT = 96  # cancellation of a selection is checked between batches
LOAD_DELAY_SECONDS = 1.5  # so that the first suggestion does not wait for this model


class _HoveredWord(NamedTuple):
    """A word under the mouse, with its sentence and that sentence's translation."""

    sentence: SourceSentence
    span: Span  # in `sentence.text`
    translation: Translation


class _RenderedHover(NamedTuple):
    """The contents of a hover, and the word that it belongs to."""

    contents: types.MarkupContent
    span: Span  # in the document


class _TranslationContext:
    """The translator, the dictionary and the parsers. Only the translation model's thread accesses them."""

    def __init__(self, options: ModelOptions, priority: RequestPriority) -> None:
        # Imported on the model's thread, so that the first suggestion does not wait for it.
        from seqassist.engine.translation import Translator, find_word_at

        self._find_word_at = find_word_at
        self.translator = Translator(*options, yield_control=priority.wait_until_idle)
        self.yield_control = priority.wait_until_idle
        # A hover over another word of the same sentence hits this cache.
        self.translate_cached = lru_cache(MAX_CACHED_TRANSLATION_COUNT)(self.translator.translate_sentence)
        self.dictionary = Glossary()
        self._parsers: WeakKeyDictionary[Document, ProseParser] = WeakKeyDictionary()

    def get_parser(self, document: Document) -> ProseParser:
        """Return this thread's parser of `document`."""
        if document not in self._parsers:
            self._parsers[document] = ProseParser(document.language, document.file_name)
        return self._parsers[document]

    def find_hovered_word(self, parser: ProseParser, text: str, offset: int) -> _HoveredWord | None:
        """Return the word at `offset` of `text`, or None if `parser` finds no translatable sentence there."""
        sentence = parser.find_sentence_at(text, offset)
        index = sentence.find_index(offset) if sentence else None
        if not sentence or index is None or not (span := self._find_word_at(sentence.text, index)):
            return None
        translation = self.translate_cached(sentence.text)
        return _HoveredWord(sentence, span, translation) if translation.sentences else None

    def translate_batch(self, texts: list[str]) -> list[Translation]:
        """Translate `texts`. A single sentence uses the hover's cache, so that the two results agree."""
        return self.translator.translate_sentences(texts) if len(texts) > 1 else [self.translate_cached(texts[0])]


class TranslationService:
    """Computes hovers, aligned words and translations of selections for open documents."""

    def __init__(self, options: ModelOptions, priority: RequestPriority, thread: ModelThread) -> None:
        """Load the model of `options` on `thread`. It yields to the completion requests in `priority`."""
        self.worker = ModelWorker(partial(_TranslationContext, options, priority), thread, LOAD_DELAY_SECONDS)

    async def _run_on_snapshot[Result](
        self, document: Document, job: Callable[[_TranslationContext, ProseParser, str], Result]
    ) -> Result | None:
        """Run `job` on the current text of `document`. Return None if an edit makes the result stale."""
        text = document.buffer.text
        revision = document.revision
        changed_offset = document.take_first_changed_offset()

        def run_unless_stale(context: _TranslationContext) -> Result | None:
            context.yield_control()
            return job(context, context.get_parser(document), text) if document.revision == revision else None

        if changed_offset <= len(text):  # a separate job, because the other can be cancelled
            self.worker.submit_job(lambda context: context.get_parser(document).invalidate_from_offset(changed_offset))
        result = await self.worker.run_job(run_unless_stale)
        return result if document.revision == revision else None

    async def get_hover(self, document: Document, offset: int, style: HoverStyle) -> types.Hover | None:
        """Return the hover for the word at `offset` of `document`, rendered in `style`."""

        def compute_hover(context: _TranslationContext, parser: ProseParser, text: str) -> _RenderedHover | None:
            from seqassist.server.hover_rendering import render_hover  # which imports the translator

            if not (word := context.find_hovered_word(parser, text, offset)):
                return None
            entries = context.dictionary.look_up(word.sentence.text[slice(*word.span)])
            contents = render_hover(word.translation, word.span, style, entries)
            return _RenderedHover(contents, word.sentence.get_source_span(*word.span))

        hover = await self._run_on_snapshot(document, compute_hover)
        return types.Hover(hover.contents, document.buffer.get_range(*hover.span)) if hover else None

    async def get_aligned_words(self, document: Document, offset: int) -> list[types.Range]:
        """Return the words of `document` that align with the same Japanese words as the word at `offset`."""
        word = await self._run_on_snapshot(
            document, lambda context, parser, text: context.find_hovered_word(parser, text, offset)
        )
        if not word:
            return []
        spans = word.translation.companions(word.span)
        return [document.buffer.get_range(*word.sentence.get_source_span(*span)) for span in spans]

    async def get_sentence_range(self, document: Document, offset: int) -> types.Range | None:
        """Return the range of the sentence at `offset` of `document`, or None if there is none."""
        sentence = await self._run_on_snapshot(document, lambda _, parser, text: parser.find_sentence_at(text, offset))
        return document.buffer.get_range(*sentence.get_source_span(0, len(sentence.text))) if sentence else None

    async def translate_selection(self, document: Document, start: int, end: int) -> dict[str, Any] | None:
        """Return the result of `seqassist/translate` for the offsets `start` to `end` of `document`."""
        if end - start > MAX_SELECTION_CHARACTERS:
            raise SeqassistError(
                f"the selection has {end - start:,} characters, and the limit is {MAX_SELECTION_CHARACTERS:,}"
            )
        is_pending = True
        revision = document.revision

        def translate_sentences(context: _TranslationContext, parser: ProseParser, text: str) -> TranslatedSelection:
            sentences = find_selected_sentences(parser, text, start, end, context.yield_control)
            sources = [re.sub(r"\s", " ", sentence.text) for sentence in sentences]
            translations: list[Translation] = []
            for index in range(0, len(sources), BATCH_SENTENCE_COUNT):
                if not is_pending or document.revision != revision:
                    break
                translations += context.translate_batch(sources[index : index + BATCH_SENTENCE_COUNT])
            pairs = list(map(SentenceTranslation, sentences, translations, strict=False))
            return TranslatedSelection(pairs, plan_selection_insertion(parser, text, pairs, (start, end)))

        try:
            selection = await self._run_on_snapshot(document, translate_sentences)
        finally:
            is_pending = False
        if selection is None:
            has_failed = self.worker.status is ModelStatus.FAILED
            reason = "the model did not load" if has_failed else "the document changed during the request"
            raise SeqassistError(f"translation failed: {reason}")
        return serialize_selection(document.buffer, selection)
