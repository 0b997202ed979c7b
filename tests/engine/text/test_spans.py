"""Tests the span helpers."""

import pytest

from seqassist.engine.text.spans import merge_spans


@pytest.mark.parametrize(("join_adjacent", "expected"), [(True, [(0, 7), (8, 9)]), (False, [(0, 5), (5, 7), (8, 9)])])
def test_merge_spans_sorts_and_merges(join_adjacent, expected):
    assert merge_spans([(8, 9), (5, 7), (0, 4), (1, 2), (3, 5)], join_adjacent=join_adjacent) == expected
