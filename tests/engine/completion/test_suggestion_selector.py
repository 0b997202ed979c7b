"""Tests of suggestion selection with a mock model that has a fixed distribution over texts."""

from typing import NamedTuple

import numpy as np
import pytest

from seqassist.engine.completion.suggestion_selector import SuggestionSelector
from seqassist.engine.completion.vocabulary_index import VocabularyIndex
from seqassist.engine.completion.word_boundary_heuristic import WordBoundaryHeuristic


class SelectionResult(NamedTuple):
    """The selected suggestion, and the texts for which the mock model was called."""

    suggestion: str
    evaluated_texts: set[str]


@pytest.fixture(scope="module")
def run_selector(completer):
    """Return a function that selects a suggestion after `typed_text`, given the mock's `probabilities_by_text`."""
    tokenizer = completer.tokenizer
    vocabulary = VocabularyIndex(tokenizer)

    def run_selector(typed_text, probabilities_by_text, boundary_heuristic=None):
        evaluated_texts = set()

        def predict_next_token(path):
            evaluated_texts.add(tokenizer.decode(path))
            probabilities = np.full(len(tokenizer), 1e-12, dtype=np.float32)
            for text, probability in probabilities_by_text.items():
                tokens = tokenizer.encode(text)
                if tokens[: len(path)] == list(path):
                    probabilities[[*tokens, *tokenizer.encode("\n")][len(path)]] += probability
            return probabilities / probabilities.sum()

        tail_tokens = tokenizer.encode(typed_text)
        selector = SuggestionSelector(vocabulary, predict_next_token, tail_tokens, "normal", boundary_heuristic)
        return SelectionResult(selector.select_suggestion(), evaluated_texts)

    return run_selector


@pytest.mark.parametrize(
    ("typed_text", "probabilities_by_text", "expected"),
    [
        (" f", {" file": 0.3, " files": 0.3, " for": 0.2, " from": 0.2}, "ile"),
        (" f", {" file": 0.3, " first": 0.25, " for": 0.25, " from": 0.2}, ""),
        (" f", {" for example": 0.9, " from": 0.1}, "or example"),
        (" f", {" for example": 0.3, " for each": 0.3, " for all": 0.3, " from": 0.1}, "or"),
        (" f", {" for": 1}, "or"),
        (" fo", {" for": 1}, ""),
        # An incorrect suggestion would be displayed until its last letters are typed.
        (" c", {" configuration": 0.5, " configured": 0.5}, ""),
        (" c", {" configuration": 0.5, " cat": 0.25, " class": 0.25}, "onfiguration"),
        ("を", {"を使用します": 0.4, "を使用して": 0.3, "を使用できる": 0.3}, "使用"),
    ],
)
def test_selector_maximizes_expected_utility(run_selector, typed_text, probabilities_by_text, expected):
    assert run_selector(typed_text, probabilities_by_text).suggestion == expected


def test_boundary_heuristic_skips_forward_pass_after_dictionary_word(run_selector):
    probabilities_by_text = {" file": 0.6, " for": 0.4}
    default_result = run_selector(" f", probabilities_by_text)
    heuristic_result = run_selector(" f", probabilities_by_text, WordBoundaryHeuristic())
    assert default_result.suggestion == heuristic_result.suggestion == "ile"
    assert " file" in default_result.evaluated_texts - heuristic_result.evaluated_texts
