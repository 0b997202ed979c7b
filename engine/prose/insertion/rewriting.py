"""Writes the translations of a whole document, paragraph by paragraph, through its format's writer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.rendering import RenderedTranslation
from seqassist.engine.prose.insertion.writer import SentenceRewrite
from seqassist.engine.prose.parser import ProseParser, SourceSentence
from seqassist.engine.prose.segmentation.inline_markup import MarkupKind
from seqassist.engine.text.spans import Span, shift_spans


@dataclass(frozen=True)
class RewrittenDocument:
    """The `text` of a document with its translations, the sentences that have one, and those that were unsafe.

    `target_spans` maps the start of each replaced span to the span in `text` of each character of its translation.
    """

    text: str
    written_sentences: list[SourceSentence]
    unsafe_sentences: list[SourceSentence]
    target_spans: dict[int, list[Span]]


def rewrite_document(
    parser: ProseParser, source: str, paragraphs: Iterable[Sequence[SentenceRewrite]], *, bilingual: bool = False
) -> RewrittenDocument:
    """Return `source` with the translations in `paragraphs`, which follow `parser.iterate_paragraphs(source)`.

    With `bilingual`, each translation follows its English. A sentence that its writer calls a directive is skipped.
    """
    from seqassist.engine.prose.insertion.writer_registry import create_writer  # imports every format and writer

    edits: list[Edit] = []
    written_sentences: list[SourceSentence] = []
    unsafe_sentences: list[SourceSentence] = []
    renderings: dict[int, RenderedTranslation] = {}
    edited = bytearray(len(source) + 1)  # 1 for each offset inside a replaced span
    for paragraph in filter(None, paragraphs):
        start = paragraph[0].sentence.offsets[0]
        writer = create_writer(source, parser.get_format(), start, paragraph[-1].sentence.end)
        rewrites = [
            rewrite
            for rewrite in paragraph
            if (not writer.is_directive(rewrite.sentence) if bilingual else writer.is_replaceable(rewrite.sentence))
        ]
        if not rewrites:
            continue
        result = writer.rewrite_paragraph(rewrites, bilingual=bilingual)
        if any(edited[offset] for offset in _iterate_edited_offsets(result.edits)):  # a footnote in a replaced sentence
            if not _merge_note_edits(source, result.edits, written_sentences, edits, renderings):
                unsafe_sentences += [rewrite.sentence for rewrite in rewrites]
                continue
        else:
            for edit in result.edits:
                edited[edit.offset : edit.offset + edit.length] = b"\1" * edit.length
            edits += result.edits
            renderings |= result.renderings
        written_sentences += [
            rewrite.sentence for rewrite in rewrites if rewrite.sentence not in result.unsafe_sentences
        ]
        unsafe_sentences += result.unsafe_sentences
    edits.sort(key=lambda edit: edit.offset)
    text = apply_edits(source, 0, len(source), edits)
    return RewrittenDocument(text, written_sentences, unsafe_sentences, _find_target_spans(edits, renderings))


def _merge_note_edits(
    source: str,
    note_edits: Sequence[Edit],
    sentences: Sequence[SourceSentence],
    edits: list[Edit],
    renderings: dict[int, RenderedTranslation],
) -> bool:
    """Apply `note_edits` to the copy of their note in the replacement of one of `sentences`.

    Update `edits` and `renderings`. Return False if no replacement has a copy.
    """
    start = note_edits[0].offset
    end = note_edits[-1].offset + note_edits[-1].length
    notes = (
        markup
        for sentence in reversed(sentences)
        for markup in sentence.markup
        if markup.kind == MarkupKind.HIDDEN and markup.start <= start and end <= markup.end
    )
    indices = (index for index in reversed(range(len(edits))) if 0 <= start - edits[index].offset < edits[index].length)
    note = next(notes, None)
    index = next(indices, None)
    if note is None or index is None or note.get_spelling() not in edits[index].text:
        return False
    edit = edits[index]
    position = edit.text.index(note.get_spelling())
    text = edit.text.replace(note.get_spelling(), apply_edits(source, note.start, note.end, note_edits), 1)
    growth = len(text) - len(edit.text)
    edits[index] = replace(edit, text=text)
    if rendering := renderings.get(edit.offset):
        spans = [span if span[0] < position else (span[0] + growth, span[1] + growth) for span in rendering.spans]
        renderings[edit.offset] = RenderedTranslation(text, spans)
    return True


def _find_target_spans(edits: Sequence[Edit], renderings: dict[int, RenderedTranslation]) -> dict[int, list[Span]]:
    target_spans = {}
    growth = 0
    for edit in edits:
        if edit.length and (rendering := renderings.get(edit.offset)):
            escape_length = max(len(edit.text) - len(rendering.text), 0)  # a writer may escape the first character
            target_spans[edit.offset] = shift_spans(rendering.spans, edit.offset + growth + escape_length)
        growth += len(edit.text) - edit.length
    return target_spans


def _iterate_edited_offsets(edits: Sequence[Edit]) -> Iterator[int]:
    for edit in edits:
        yield from range(edit.offset, edit.offset + max(edit.length, 1))
