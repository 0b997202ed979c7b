"""Tests AsciiDoc."""

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
    list_syntax,
)

DOCUMENT = r"""= A short report
Some Name <name@a.example>
:toc: left

== Getting started

Open the *main* file with `load()` in {product}. Read https://a.example[the manual] and <<setup,the notes>> first.

NOTE: Keep _old keys_ here.footnote:[It is short.]

.The build
[source,sh]
----
make clean install
----

* Press kbd:[Ctrl+C] to stop.

The term:: The meaning.

|===
|The name |The meaning
|===

image::a.png[Some words]
"""


def parse_structure(source):
    return list_syntax("asciidoc", source)


@pytest.mark.parametrize(
    ("marked_source", "expected"),
    [
        ("----\nmake §clean\n\nmore\n----", None),
        ("[source]\nmake §clean", None),
        ("....\nsome §output\n....", None),
        ("Text\n\n  make §clean", None),
        (":name: some §value", None),
        ("include::§chapter.adoc[]", None),
        ("====\nThe §key is\nold.\n====", "The key is old."),
        ("== The §plan\nText", "The plan"),
        ("TIP: Use `a` §and link:b.html[the *page*^].", "Use `a` and the page."),
        ("It §works footnote:[Not always.] well.", "It works well."),
        ("CPU:: The §brain.", "The brain."),
        ("|===\n|a 2+|The §key |b\n|===", "The key"),
        ("* a\n** The §key\n   is old.", "The key is old."),
        ("<1> §Start it.", "Start it."),
    ],
)
def test_hover(marked_source, expected):
    check_hover("asciidoc", marked_source, expected)


@pytest.mark.parametrize(
    "marked_source",
    [
        "a✓\n\n[source,c✗]\n----\nb✗\n\nc✗\n----\nd✓\n\n e✗\n\n:f: g✗",
    ],
)
def test_ghost_text(marked_source):
    check_ghost_text("asciidoc", marked_source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Keep *it* and `x` in https://a.example[the page] now.\n", "訳 *訳* 訳 `x` 訳 https://a.example[訳訳]訳。\n"),
        ("== Setup\n\nSee <<_setup>>.\n", "== Setup\n\n訳<<_setup>>。\n"),
        ("Setup\n-----\n\nKeep it.\n", "Setup\n-----\n\n訳訳。\n"),
    ],
)
def test_translation(source, expected):
    check_translation("asciidoc", source, expected)


def test_identity_round_trip():
    check_round_trip("asciidoc", DOCUMENT)


def test_adversarial_translation_keeps_structure():
    check_adversarial_translations("asciidoc", DOCUMENT, parse_structure)
