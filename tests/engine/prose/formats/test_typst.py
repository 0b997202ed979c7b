"""Tests Typst."""

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
    list_syntax,
)

DOCUMENT = r"""#set page(paper: "a5", margin: auto)
#let greet(name) = {
  let text = "some words"

  [Hello there #name.]
}

= Getting started <start>

Open the *main* file with `load()` and $x^2$ here. Read #link("https://a.example")[the manual] and @table first.

- Keep _old keys_ here.#footnote[It is short.]
/ The term: The meaning.

#figure(
  table(columns: 2, [The name], [The meaning]),
  caption: [A small table.],
) <table>

```sh
make clean install
```
// Check this.
"""


def parse_structure(source):
    return list_syntax("typst", source)


@pytest.mark.parametrize(
    ("marked_source", "expected"),
    [
        ('#set page(paper: "a5")\nThe §file is empty.', "The file is empty."),
        ('#let a = (\n  b: "some §words",\n\n  c: 1)', None),
        ('#import "a.typ": §some, names', None),
        ("#show heading: it => {\n\n§counter(page)\n}\nText", None),
        ("```\nsome §code\n```", None),
        ("$ a +\n§speed $", None),
        ('#figure(image("a.png"), caption: [The §first run.])', "The first run."),
        ("Use `a` §and #emph[the *key*] in @fig.", "Use `a` and the key in `@fig`."),
        ("It §works#footnote[Not always.] well.", "It works well."),
        ("== The §plan <a>\nText", "The plan"),
        ("#if a [\n  The §key is\n  old.\n] else [b]", "The key is old."),
        ("#if a [b] §else [c]", None),
        ("§See https://a.example/b now. // Note", "See https://a.example/b now."),
        ("#pagebreak()\nThe §end.", "The end."),
    ],
)
def test_hover(marked_source, expected):
    check_hover("typst", marked_source, expected)


@pytest.mark.parametrize(
    "marked_source",
    [
        "a✓ #f(b✗) c✓ $d✗$ `e✗` @f✗ #emph[g✓]\n#let h✗ = {\n  i✗\n\nj✗ [k✓]\n}\nl✓",
    ],
)
def test_ghost_text(marked_source):
    check_ghost_text("typst", marked_source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("See @a and #b for *old keys* now.\n", "訳@a 訳#b 訳*訳訳*訳。\n"),
        ("= Setup <a>\n", "= 訳 <a>\n"),
    ],
)
def test_translation(source, expected):
    check_translation("typst", source, expected)


def test_identity_round_trip():
    check_round_trip("typst", DOCUMENT)


def test_adversarial_translation_keeps_structure():
    check_adversarial_translations("typst", DOCUMENT, parse_structure)
