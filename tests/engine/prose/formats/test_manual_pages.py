"""Tests rendered man pages and the output of `--help`."""

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
    list_syntax,
    translate_document,
)

from seqassist.engine.errors import SeqassistError

MAN_PAGE = """SWEEP(1)              User Commands              SWEEP(1)

NAME
       sweep - remove old files

SYNOPSIS
       sweep [OPTION] some directory

DESCRIPTION
       Remove  each  file  that  is  older  than the spec‐
       ified age.

       -a, --age=DAYS
              set the age

       -q     print nothing

       --help show this help

EXIT STATUS
       124    if time runs out

       $ sweep -q here

SEE ALSO
       find(1), rm(1)
"""
HELP_TEXT = """Usage: sweep [OPTION]... some directory
  or:  sweep --list
Remove old files.

File selection:
  -a, --age=DAYS    set the age of the files to
                      remove
      --dry-run     print only
  -o FILE           write a log
  -x, --exclude <PATTERN>
          Skip these files

Commands:
  list    Show the files
  undo    Restore them
"""


def test_man_page_keeps_headings_synopsis_and_options():
    expected = MAN_PAGE.replace(
        "Remove  each  file  that  is  older  than the spec‐\n       ified age.", "訳" * 10 + "。"
    )
    for text in ("remove old files", "set the age", "print nothing", "show this help", "if time runs out"):
        expected = expected.replace(text, "訳" * len(text.split()))
    check_translation("man", MAN_PAGE, expected)


def test_help_has_a_paragraph_for_each_option():
    expected = HELP_TEXT.replace("Remove old files.", "訳訳訳。")
    wrapped = "set the age of the files to\n                      remove"
    for text in (wrapped, "print only", "write a log", "Skip these files", "Show the files", "Restore them"):
        expected = expected.replace(text, "訳" * len(text.split()))
    check_translation("help", HELP_TEXT, expected)


def test_hyphenated_word_is_joined():
    check_hover("man", MAN_PAGE.replace("ified", "§ified"), "Remove each file that is older than the specified age.")


def test_option_at_the_start_of_a_wrapped_line_continues_the_sentence():
    check_hover(
        "man", "       This is the same as\n       --all §but faster.\n", "This is the same as `--all` but faster."
    )


def test_synopsis_takes_no_ghost_text():
    check_ghost_text("man", "SYNOPSIS✗\n       sweep here✗\n\nNOTES\n       It is✓ fast.\n")


def test_identity_round_trip():
    check_round_trip("man", MAN_PAGE.replace("‐\n       ", "").replace("  each  file  that  is  older  ", " "))
    check_round_trip("help", HELP_TEXT.replace("\n                      ", " "))


@pytest.mark.parametrize(("language", "source"), [("man", MAN_PAGE), ("help", HELP_TEXT)], ids=["man", "help"])
def test_adversarial_translation_keeps_options_and_headings(language, source):
    labels = list_syntax(language, source.replace("‐\n       ", ""))
    check_adversarial_translations(language, source, lambda text: [word for word in labels if word in text.split()])


@pytest.mark.parametrize(("source", "message"), [(".TH A 1\n.SH NAME\n", "roff source"), ("N\bNAME\n", "col -bx")])
def test_unrendered_page_is_refused(source, message):
    with pytest.raises(SeqassistError, match=message):
        translate_document("man", source)
