"""Tests `find_selected_sentences`. `«` and `»` delimit the selection."""

import pytest

from seqassist.engine.prose import ProseParser, find_selected_sentences


@pytest.mark.parametrize(
    ("language", "marked_source", "expected"),
    [
        ("plaintext", "Open «»it. Close it.", ["Open it."]),
        ("plaintext", "Open it. Close it.«»", ["Close it."]),
        ("markdown", "Open «the *file*. Close» it.", ["the file.", "Close"]),
        ("python", "«# Open it.\na = 1\n# Close it.»", ["Open it.", "Close it."]),
        ("python", 'a = "«Open it. Close it.»"', ["Open it.", "Close it."]),
        ("python", "a«» = 1", []),
    ],
)
def test_finds_selected_sentences(language: str, marked_source: str, expected: list[str]) -> None:
    start = marked_source.index("«")
    end = marked_source.index("»") - 1
    source = marked_source.replace("«", "").replace("»", "")
    sentences = find_selected_sentences(ProseParser(language), source, start, end, lambda: None)
    assert [sentence.text for sentence in sentences] == expected
