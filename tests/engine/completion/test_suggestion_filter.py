"""Tests of suggestion truncation and secret suppression."""

import gc
import sys

import pytest

from seqassist.engine.completion import suggestion_filter
from seqassist.engine.completion.suggestion_filter import SuggestionFilter


def filter_at_end(suggestion, text):
    """Return `suggestion` as filtered for a caret at the end of `text`."""
    return SuggestionFilter().filter_suggestion(suggestion, text, len(text))


@pytest.mark.parametrize(
    ("suggestion", "following_text", "expected"),
    [
        ("tion, see", "", "tion, see"),
        ("tion, see", "\nsee", "tion, see"),
        ("tion, see", "tion", ""),
        ("tion, see", ", read on", "tion"),
        ("tion about the file", " about it", "tion"),
        ("tion).", ")", "tion"),
        ("ができます。", "。", "ができます"),
    ],
)
def test_suggestion_is_truncated_at_overlap_with_following_text(suggestion, following_text, expected):
    assert SuggestionFilter().filter_suggestion(suggestion, following_text, 0) == expected


@pytest.mark.parametrize(("footer", "expected"), [("", ""), ("-----END RSA PRIVATE KEY-----\n", "road")])
def test_suggestion_is_suppressed_inside_private_key_block(footer, expected):
    text = f"-----BEGIN RSA PRIVATE KEY-----\nabcdef\n{footer}ab"
    assert filter_at_end("road", text) == expected
    assert filter_at_end("cdef", text) == ""


@pytest.mark.parametrize("typed_length", range(9))
def test_suggestion_that_completes_earlier_secret_is_suppressed(typed_length):
    text = "The password: swordfish\nLog in with " + "swordfish"[:typed_length]
    assert filter_at_end("swordfish"[typed_length:], text) == ""
    assert filter_at_end(" and", text) == " and"


def test_deleting_draft_releases_cached_document_text(completer, monkeypatch):
    scanned_texts = []
    monkeypatch.setattr(suggestion_filter, "find_secrets", lambda text: scanned_texts.append(text) or ())
    draft = completer.draft()
    assert draft.suggest("The first line.\nFor more informa")
    reference_count = sys.getrefcount(scanned_texts[0])
    del draft
    gc.collect()
    remaining_count = sys.getrefcount(scanned_texts[0])
    assert remaining_count < reference_count
