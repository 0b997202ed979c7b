"""Translates a whole document through the document model of `engine.prose`."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from seqassist.engine.prose import (
    AlignedTranslation,
    MixedText,
    PlainText,
    ProseParser,
    SentenceRewrite,
    SourceSentence,
    WordLink,
    align_identically,
    rewrite_document,
)
from seqassist.engine.prose.formats.plain_text import Mail
from seqassist.engine.prose.insertion.mail_encoding import validate_mail_encoding
from seqassist.engine.text.spans import Span
from seqassist.engine.translation.alignment.word_alignment import Link
from seqassist.engine.translation.postprocessing.argument_numbering import number_reordered_arguments
from seqassist.engine.translation.preprocessing.segmentation import is_too_long
from seqassist.engine.translation.result import Notice, NoticeKind, Translation

type ProgressCallback = Callable[[int, int], None]
type SentenceTranslator = Callable[[Sequence[str], ProgressCallback | None], Sequence[Translation]]


@dataclass(frozen=True)
class DocumentTranslation:
    """The translated `text` of a document, and its `notices` in the order of their lines."""

    text: str
    notices: list[Notice]


def translate_document(
    source: str,
    language: str,
    translate_sentences: SentenceTranslator,
    *,
    file_name: str | None = None,
    bilingual: bool = False,
    report: ProgressCallback | None = None,
) -> DocumentTranslation:
    """Translate the prose of `source`, and keep everything else, including its line endings and BOM.

    `language` is an LSP identifier; if it is plain or unknown, `file_name` decides the format. `translate_sentences`
    is `Translator.translate_sentences` or `translate_identically`, and receives `report`. With `bilingual`, each
    translation follows its English. A sentence that is too long or unsafe to write stays in English, with a notice.
    Mail that is quoted-printable, base64 or in a charset other than UTF-8 raises `SeqassistError`.
    """
    from seqassist.engine.prose.formats.diffs import Diff  # formats are imported on first use

    parser = ProseParser(language, file_name or "")
    if type(parser.get_format()) is PlainText:  # which has no syntax for code, but often contains some
        parser = ProseParser(MixedText())
    if isinstance(parser.get_format(), Mail | MixedText | Diff):
        validate_mail_encoding(source, is_mail=type(parser.get_format()) is Mail)
    document = ParsedDocument(source, parser)
    result = document.write_translations(translate_sentences(document.get_texts(), report), bilingual=bilingual)
    return DocumentTranslation(result.translation, result.notices)


def translate_identically(sentences: Sequence[str], report: ProgressCallback | None = None) -> list[Translation]:
    """Return each of `sentences` as its own translation, and tell `report`. This tests a format without a model."""
    if report:
        report(len(sentences), len(sentences))
    return [
        Translation(text, text, [Link(link.source, link.target, link.weight) for link in align_identically(text).links])
        for text in sentences
    ]


class ParsedDocument:
    """The sentences that `parser` finds in `source`. `long_sentences` exceed the limit, and are not translated."""

    def __init__(self, source: str, parser: ProseParser) -> None:
        self._source = source
        self._parser = parser
        self._paragraphs: list[list[SourceSentence]] = []
        self.long_sentences: list[SourceSentence] = []
        for paragraph in parser.iterate_paragraphs(source):
            self._paragraphs.append([])
            for sentence in paragraph:
                (self.long_sentences if is_too_long(sentence.text) else self._paragraphs[-1]).append(sentence)

    def get_texts(self) -> list[str]:
        """Return the plain text of each sentence to translate."""
        return [sentence.text for paragraph in self._paragraphs for sentence in paragraph]

    def write_translations(self, translations: Sequence[Translation], *, bilingual: bool = False) -> Translation:
        """Return the document with `translations`, one for each of `get_texts()`. `bilingual` keeps the English."""
        sentences = [sentence for paragraph in self._paragraphs for sentence in paragraph]
        # A format string can have several sentences, and its arguments are numbered across all of them.
        remaining = iter(translations)
        groups = [list(islice(remaining, len(paragraph))) for paragraph in self._paragraphs]
        translations = [translation for group in groups for translation in number_reordered_arguments(group)]
        translation_by_start = {
            sentence.offsets[0]: translation
            for sentence, translation in zip(sentences, translations, strict=True)
            if translation.alignment or translation.translation != sentence.text
        }
        rewrites = (
            [
                SentenceRewrite(sentence, _get_aligned_translation(translation))
                for sentence in paragraph
                if (translation := translation_by_start.get(sentence.offsets[0]))
            ]
            for paragraph in self._paragraphs
        )
        rewritten = rewrite_document(self._parser, self._source, rewrites, bilingual=bilingual)
        result = Translation(self._source, rewritten.text)
        kind_by_start = {sentence.offsets[0]: NoticeKind.TOO_LONG for sentence in self.long_sentences}
        kind_by_start |= {sentence.offsets[0]: NoticeKind.UNSAFE for sentence in rewritten.unsafe_sentences}
        for sentence in rewritten.written_sentences:
            translation = translation_by_start[sentence.offsets[0]]
            if translation.is_doubtful:
                kind_by_start[sentence.offsets[0]] = NoticeKind.DOUBTFUL
            if target_spans := rewritten.target_spans.get(sentence.get_replaced_span()[0]):
                source_spans: list[Span] = [(offset, offset + 1) for offset in sentence.offsets]
                result.add_mapped_sentences(translation, source_spans, target_spans)
        result.notices = self._create_notices([*sentences, *self.long_sentences], kind_by_start)
        return result

    def _create_notices(self, sentences: list[SourceSentence], kind_by_start: dict[int, NoticeKind]) -> list[Notice]:
        line_starts = [0, *(newline.end() for newline in re.finditer(r"\r\n?|\n", self._source))]
        return [
            Notice(bisect_right(line_starts, sentence.offsets[0]), kind, sentence.text)
            for sentence in sorted(sentences, key=lambda sentence: sentence.offsets[0])
            if (kind := kind_by_start.get(sentence.offsets[0]))
        ]


def _get_aligned_translation(translation: Translation) -> AlignedTranslation:
    """Return `translation` with all of its attention, which places markup better than the thresholded links."""
    if not translation.sentences:
        links = [WordLink(link.source, link.target, link.weight) for link in translation.alignment]
        return AlignedTranslation(translation.translation, links)
    attention = translation.get_alignment_matrix()
    links = [
        WordLink(source_word, target_word, weight)
        for target_word, weights in zip(attention.target_words, attention.weights.tolist(), strict=True)
        for source_word, weight in zip(attention.source_words, weights, strict=True)
        if weight > 0 or source_word is attention.source_words[0]  # an unaligned word keeps one link, of weight 0
    ]
    return AlignedTranslation(translation.translation, links)
