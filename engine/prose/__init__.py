"""Locates prose in a document: the offsets that accept completions, and the sentences to translate."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqassist.engine.prose.formats.language_registry import DOCUMENT_FORMATS, check_format_name, detect_file_format
from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.insertion.edits import Edit, Refusal
from seqassist.engine.prose.insertion.planning import SentenceInsertion, plan_insertion
from seqassist.engine.prose.parser import ProseParser, SourceSentence
from seqassist.engine.prose.positions.classification_cache import ProseClassificationCache
from seqassist.engine.prose.positions.mapped_text import MappedText, read_mapped_text
from seqassist.engine.prose.segmentation.sentences import split_sentences
from seqassist.engine.prose.selection import find_selected_sentences

if TYPE_CHECKING:
    from seqassist.engine.prose.insertion.placement import AlignedTranslation, WordLink, align_identically
    from seqassist.engine.prose.insertion.rewriting import RewrittenDocument, rewrite_document
    from seqassist.engine.prose.insertion.writer import SentenceRewrite
    from seqassist.engine.prose.mixed_text import MixedText

# Only translation needs these names, so the server does not import their modules at start-up.
_MODULE_BY_LAZY_NAME = {
    "AlignedTranslation": "insertion.placement",
    "MixedText": "mixed_text",
    "RewrittenDocument": "insertion.rewriting",
    "SentenceRewrite": "insertion.writer",
    "WordLink": "insertion.placement",
    "align_identically": "insertion.placement",
    "rewrite_document": "insertion.rewriting",
}

__all__ = [
    "DOCUMENT_FORMATS",
    "AlignedTranslation",
    "Edit",
    "MappedText",
    "MixedText",
    "PlainText",
    "ProseClassificationCache",
    "ProseParser",
    "Refusal",
    "RewrittenDocument",
    "SentenceInsertion",
    "SentenceRewrite",
    "SourceSentence",
    "WordLink",
    "align_identically",
    "check_format_name",
    "detect_file_format",
    "find_selected_sentences",
    "plan_insertion",
    "read_mapped_text",
    "rewrite_document",
    "split_sentences",
]


def __getattr__(name: str) -> Any:
    """Return the export `name`, and import its module on first use."""
    if name not in _MODULE_BY_LAZY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_LAZY_NAME[name]}"), name)
