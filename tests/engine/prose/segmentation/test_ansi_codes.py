"""Tests that ANSI colour codes are excluded from sentences and preserved in translations."""

import pytest
from document_checks import check_hover, check_round_trip, check_translation

LANGUAGES = ["text", "markdown", "mail", "help", "rst"]
MARKED_SOURCES = [
    "\x1b[31mThe §key is old.\x1b[0m\n",
    "The \x1b[1m\x1b[38;5;208m§key\x1b[m is old.\n",
    "The \x1b[01;31m\x1b[K§key\x1b[m\x1b[K is old.\n",
    "\x1b[32mIt failed.\x1b[0m \x1b[33mThe §key is old.\n",
]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("marked_source", MARKED_SOURCES)
def test_codes_are_excluded_from_the_sentence_and_survive_a_round_trip(language, marked_source):
    check_hover(language, marked_source, "The key is old.")
    check_round_trip(language, marked_source.replace("§", ""))


@pytest.mark.parametrize("language", LANGUAGES)
def test_codes_enclose_the_aligned_translation(language):
    check_translation(language, "The \x1b[31mkey\x1b[0m is old.\n", "訳\x1b[31m訳\x1b[0m訳訳。\n")


@pytest.mark.parametrize("escape", [r"\033", r"\x1b", r"\u001b"])
def test_escaped_codes_are_excluded_from_a_string_literal(escape):
    check_hover("python", f'print("{escape}[31mThe §key is too old.{escape}[0m")\n', "The key is too old.")
