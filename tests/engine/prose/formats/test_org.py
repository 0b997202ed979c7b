"""Tests Org."""

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
    list_syntax,
)

DOCUMENT = r"""#+TITLE: A short report
#+OPTIONS: toc:nil

* TODO [#A] Write the guide :docs:
  SCHEDULED: <2026-01-05 Mon>
  :PROPERTIES:
  :ID: some-id
  :END:
Open the *main* file with ~load()~ in /usr/bin. Read [[https://a.example][the manual]] first.[fn:1]

- [ ] Keep =old keys= here.
- The term :: The /real/ meaning.

| The name | The meaning |
|----------+-------------|
| One      | A car       |

#+begin_src sh
make clean install
#+end_src

[fn:1] It is short.
"""


def parse_structure(source):
    return list_syntax("org", source)


@pytest.mark.parametrize(
    ("marked_source", "expected"),
    [
        ("* Setup\n#+begin_src sh\nmake §clean\n#+end_src", None),
        ("#+BEGIN_EXAMPLE\n\nsome §output\n#+END_EXAMPLE", None),
        (": some §output", None),
        ("#+begin_quote\nThe §key is\nold.\n#+end_quote", "The key is old."),
        ("** DONE Fix the §build   :ci:work:\nText", "Fix the build"),
        ("Call =a_b= §and ~c~ on [[file:a.org][*the* page]].", "Call `a_b` and `c` on the page."),
        ("It §works[fn::Not always.] well.", "It works well."),
        ("It works[fn::Not §always.] well.", "Not always."),
        ("- a\n- The §key\n  is old.\n- b", "The key is old."),
        ("| a | The §key |", "The key"),
        ("#+AUTHOR: §Some Name", None),
        ("# A §note\nText", "A note"),
    ],
)
def test_hover(marked_source, expected):
    check_hover("org", marked_source, expected)


@pytest.mark.parametrize(
    "marked_source",
    [
        "* a✓\n#+begin_src c✗\nb✗\n\nc✗\n#+end_src\nd✓\n:PROPERTIES:\n:a: e✗\n:END:\nf✓",
    ],
)
def test_ghost_text(marked_source):
    check_ghost_text("org", marked_source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Keep *it* and ~x~ here. ~y~ is old.\n", "訳 *訳* 訳 ~x~ 訳。 ~y~ 訳訳。\n"),
        ("* TODO Fix it :a:\n", "* TODO 訳訳 :a:\n"),
        ("* Setup\nSee [[*Setup]].\n", "* Setup\n訳[[*Setup]]。\n"),
    ],
)
def test_translation(source, expected):
    check_translation("org", source, expected)


def test_identity_round_trip():
    check_round_trip("org", DOCUMENT)


def test_adversarial_translation_keeps_structure():
    check_adversarial_translations("org", DOCUMENT, parse_structure)
