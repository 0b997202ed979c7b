"""Tests the language of the file name suffixes that several Pygments lexers claim."""

import pytest

from seqassist.engine.prose import ProseParser, detect_file_format


@pytest.mark.parametrize(
    ("file_name", "expected_format", "comment_marker"),
    [
        ("Cache.pm", "perl", "#"),
        ("build.pl", "perl", "#"),
        ("cache.t", "perl", "#"),
        ("plot.r", "r", "#"),
        ("plot.R", "r", "#"),
        ("boot.s", "gas", "#"),
        ("boot.S", "gas", "#"),
        ("schema.sql", "sql", "--"),
        ("Cache.fs", "fsharp", "//"),
        ("build.sc", "scala", "//"),
        ("cache.h", "c", "//"),
        ("View.m", "objective-c", "//"),
        ("adder.v", "verilog", "//"),
        ("cache.ts", "typescript", "//"),
    ],
)
def test_suffix_selects_common_language(file_name, expected_format, comment_marker):
    source = f"count = 1\n{comment_marker} The key is old.\n"
    parser = ProseParser("", file_name)
    assert detect_file_format(file_name) == expected_format
    assert parser.is_prose(source, source.index("old"))
    assert not parser.is_prose(source, len("count"))


@pytest.mark.parametrize("file_name", ["config.inc", "thesis.cls", "app.pro"])
def test_ambiguous_suffix_is_hover_only(file_name):
    source = "# The key is old.\n"
    parser = ProseParser("", file_name)
    assert detect_file_format(file_name) is None
    assert not parser.is_prose(source, source.index("old"))
    assert parser.find_sentence_at(source, source.index("old")).text == "The key is old."
