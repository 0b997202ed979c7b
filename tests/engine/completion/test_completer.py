"""Tests of the public completion API with the bundled model."""

import random

import pytest

from seqassist.engine import SeqassistError
from seqassist.engine.completion import REQUIRED_CONTEXT_CHARACTERS
from seqassist.engine.completion.kv_cache import KVCacheState


@pytest.mark.parametrize(
    ("text", "expected_prefix"),
    [("For more informa", "tion"), ("For more information", ""), ("See the documenta", "tion"), ("For exam", "ple")],
)
def test_complete_finishes_partial_word(completer, text, expected_prefix):
    assert completer.complete(text).startswith(expected_prefix)


@pytest.mark.parametrize(
    "text", ["", "We need to ", "This function returns", "Done.", "設定を変更すること", "🙂", "a\n"]
)
def test_complete_returns_nonempty_single_line(completer, text):
    continuation = completer.complete(text)
    assert continuation.strip() and continuation.isprintable()
    assert "  " not in text + continuation


def test_complete_ignores_line_ending_style_and_bom(completer):
    text = "# Notes\n\nThe cache is optional.\nFor more informa"
    variants = [text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text]
    assert len({completer.complete(variant) for variant in variants}) == 1


def test_suggestions_are_printable_at_any_caret(completer, prose):
    text = prose(0, 30).replace("\n", "\r\n") + "\ud83d\0▁"
    draft = completer.draft()
    for caret in [*sorted(random.Random(0).sample(range(len(text)), 60)), len(text), 0]:
        suggestion = draft.suggest(text[:caret]) + "".join(draft.candidates(text[:caret]))
        assert suggestion.isprintable() and "\ufffd" not in suggestion


def test_text_outside_required_context_does_not_affect_candidates(completer, prose):
    text = prose(2, 2000)
    for caret in [text.index("default val", len(text) // 2) + length for length in (3, 7, 11)]:
        assert REQUIRED_CONTEXT_CHARACTERS < caret < len(text) - REQUIRED_CONTEXT_CHARACTERS
        window = text[caret - REQUIRED_CONTEXT_CHARACTERS : caret]
        expected = completer.draft().candidates(text[:caret] + "\n" + text[caret:], caret)
        window += "\n" + text[caret : caret + REQUIRED_CONTEXT_CHARACTERS - 1]
        assert expected
        assert completer.draft().candidates(window, REQUIRED_CONTEXT_CHARACTERS) == expected


def test_generate_is_deterministic_for_seed(completer):
    first, repeated, different = ("".join(completer.generate("The", 300, seed=seed)) for seed in (1, 1, 2))
    assert first == repeated != different
    assert len(first) > 300


def test_generate_finishes_partial_word(completer):
    assert "".join(completer.generate("For more informa", 3, temperature=0)).startswith("tion")


def test_suggest_rejects_out_of_range_caret(completer):
    with pytest.raises(SeqassistError, match="caret 5"):
        completer.draft().suggest("abc", 5)


def test_typing_displayed_suggestion_reuses_it_without_prediction(completer, monkeypatch):
    draft = completer.draft()
    text = "For more info"
    suggestion = draft.suggest(text)
    assert len(suggestion) > 3
    monkeypatch.setattr(KVCacheState, "predict_next_token", None)
    for typed_length in range(len(suggestion)):
        assert draft.suggest(text + suggestion[:typed_length]) == suggestion[typed_length:]


@pytest.mark.parametrize("text", ["We need to ", "This is the", "The con", "設定を"])
def test_candidates_returns_three_distinct_continuations(completer, text):
    assert len(set(completer.draft().candidates(text))) == 3


def test_suggestion_count_increases_with_eagerness(completer, prose):
    text = prose(1, 4)
    counts = []
    for eagerness in ("quiet", "normal", "eager"):
        draft = completer.draft(memory=False)
        counts.append(sum(bool(draft.suggest(text[:end], eagerness=eagerness)) for end in range(len(text))))
    assert 0 < counts[0] < counts[1] < counts[2]


def test_repeated_word_does_not_cause_repetition_loop(completer):
    assert completer.draft().suggest("It is very very very very very very very ver").count("very") <= 1
