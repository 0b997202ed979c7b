"""Spans, Unicode helpers, word lists and secret detection."""

from seqassist.engine.text.decoding import check_encoding, decode_text
from seqassist.engine.text.secret_paths import is_key_file, is_secret_file
from seqassist.engine.text.spans import Span, merge_spans
from seqassist.engine.text.unicode import encode_utf8, get_sentence_separator

__all__ = [
    "Span",
    "check_encoding",
    "decode_text",
    "encode_utf8",
    "get_sentence_separator",
    "is_key_file",
    "is_secret_file",
    "merge_spans",
]
