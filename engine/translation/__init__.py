"""English-to-Japanese translation with word alignment."""

from seqassist.engine.translation.alignment.inflection import widen_to_inflected_words
from seqassist.engine.translation.alignment.word_segmentation import find_word_at
from seqassist.engine.translation.document import DocumentTranslation, translate_document, translate_identically
from seqassist.engine.translation.file_translation import (
    FileTask,
    plan_directory,
    plan_file,
    read_document,
    write_document,
)
from seqassist.engine.translation.heatmap import render_heatmap
from seqassist.engine.translation.result import Notice, NoticeKind, Translation
from seqassist.engine.translation.translator import Translator

__all__ = [
    "DocumentTranslation",
    "FileTask",
    "Notice",
    "NoticeKind",
    "Translation",
    "Translator",
    "find_word_at",
    "plan_directory",
    "plan_file",
    "read_document",
    "render_heatmap",
    "translate_document",
    "translate_identically",
    "widen_to_inflected_words",
    "write_document",
]
