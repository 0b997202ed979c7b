"""Tests the parser on randomly edited, large and malformed documents."""

import random

import pytest

from seqassist.engine.prose import ProseParser

COMMON_FRAGMENTS = [
    "The key",
    " is old. ",
    "word",
    " ",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "    ",
    "\t",
    "`a`",
    "*b*",
    "😀",
]
FRAGMENTS_BY_LANGUAGE = {
    "markdown": ["\n```\n", "~~~", "> ", "- ", "# ", "---\n", "$$", "[a](b)", "|"],
    "restructuredtext": ["::\n\n  ", "\n.. note:: ", ">>> ", "``c``"],
    "latex": ["\n\\begin{verbatim}", "\\end{verbatim}", "\\emph{", "}", "$", "%"],
    "gitcommit": ["# ", "\n```\n", "> "],
    "python": ["# ", '\n"""', '"', "f(", ")"],
    "rust": ["// ", "/// ", "/*", "*/", '"'],
    "java": ["// ", "/*", "*/", " * ", ";"],
}


@pytest.mark.parametrize("language", FRAGMENTS_BY_LANGUAGE)
def test_incremental_results_equal_full_parse_and_map_to_source(language: str) -> None:
    rng = random.Random(1)
    parser = ProseParser(language)
    source = ""
    for _ in range(150):
        start = rng.randint(0, len(source))
        inserted = "".join(rng.choices(COMMON_FRAGMENTS + FRAGMENTS_BY_LANGUAGE[language], k=rng.randint(0, 3)))
        source = source[:start] + inserted + source[start + rng.choice([0, 0, 1, 9]) :]
        parser.invalidate_from_offset(start)
        for offset in (start + len(inserted), rng.randint(0, len(source))):
            assert parser.is_prose(source, offset) == ProseParser(language).is_prose(source, offset)
            sentence = parser.find_sentence_at(source, offset)
            assert sentence == ProseParser(language).find_sentence_at(source, offset)
            if sentence:
                assert list(sentence.offsets) == sorted(sentence.offsets)
                for character, source_offset in zip(sentence.text, sentence.offsets, strict=True):
                    assert character == source[source_offset] or character in " `'\""


@pytest.mark.parametrize(
    ("language", "unit"),
    [
        ("markdown", "Find the needle here.\n\n```\nsome code\n\nmore\n```\n\n"),
        ("python", 'def f():\n    """\n    Find the needle here.\n    """\n    return code\n\n\n'),
        ("php", "function f() {\n    // Find the needle here.\n    return $code;\n}\n"),
    ],
)
def test_finds_sentence_in_middle_of_large_document(language: str, unit: str) -> None:
    source = unit * 20_000
    parser = ProseParser(language)
    target_offset = source.index("needle", len(source) // 2)
    assert parser.is_prose(source, target_offset)
    assert not parser.is_prose(source, source.index("code", target_offset) + 1)
    assert parser.find_sentence_at(source, target_offset).text == "Find the needle here."


@pytest.mark.parametrize("language", ["plaintext", *FRAGMENTS_BY_LANGUAGE])
@pytest.mark.parametrize("unit", ["a", "`", "> ", "[", "\x00\ud800\n"], ids=ascii)
def test_malformed_input_has_no_sentence(language: str, unit: str) -> None:
    source = unit * 200_000
    parser = ProseParser(language)
    parser.is_prose(source, len(source) // 2)
    assert parser.find_sentence_at(source, len(source) // 2) is None
