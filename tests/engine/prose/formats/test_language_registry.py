"""Tests the detection and the check of format names, and the incremental state of every scanned format."""

import random

import pytest

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose import DOCUMENT_FORMATS, ProseParser, check_format_name, detect_file_format

FRAGMENTS_BY_LANGUAGE = {
    "rst": [".. note:: ", "::\n\n  ", "=== ===\n", "+--+--+\n", "| a | b |\n", "- ", ":a: "],
    "latex": ["\\begin{verbatim}", "\\end{verbatim}", "\\emph{", "\\cite{", "\\newcommand", "}", "$", "%", "&"],
    "org": ["* ", "#+begin_src\n", "#+end_src\n", "| ", "- ", " :: ", "# "],
    "asciidoc": ["----\n", "|===\n", "|", "[source]\n", "= ", ":: ", "// "],
    "typst": ["#let ", "#f(", "#f[", ")", "]", "[", "{", "}", '"', "$", "```", "//", "/*", "*/", "= "],
    "html": ["<p>", "<pre>", "</pre>", "<a ", '"', ">", "<code>", "</code>", "{{", "}}"],
    "svelte": ["<p ", ">", "{", "}", "'"],
    "man": ["       ", "-a  ", "‐\n", "NAME\n"],
    "diff": ["--- a.md\n+++ b.md\n", "@@ -1 +1 @@\n", "+", "-"],
    "po": ["msgid ", "msgstr ", '"', "# ", "\\n"],
}


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [
        ("notes.txt", "text"),
        ("docs/README", "text"),
        ("reply.eml", "mail"),
        ("COMMIT_EDITMSG", "git-commit"),
        ("page.mdx", "mdx"),
        ("README.adoc", "asciidoc"),
        ("messages.pot", "po"),
        ("fix.patch", "diff"),
        ("index.htm", "html"),
        ("main.py", "python"),
        ("Makefile", "make"),
        ("timeout.1", None),
        ("timeout.man", None),
        ("table.csv", None),
        ("package.json", None),
        ("notebook.ipynb", None),
        ("README.pdf", None),
        ("requirements.txt", None),
        ("program", None),
    ],
)
def test_detects_file_format(file_name, expected):
    assert detect_file_format(file_name) == expected


@pytest.mark.parametrize("name", [*DOCUMENT_FORMATS, "md", "reStructuredText", "adoc", "patch", "txt", "python", "c++"])
def test_accepts_format_name(name):
    assert check_format_name(name) is None


@pytest.mark.parametrize("name", ["", "docx", "groff", "csv"])
def test_unknown_format_name_lists_the_formats(name):
    with pytest.raises(SeqassistError, match=f"unknown format '{name}': use markdown, mdx, rst, latex"):
        check_format_name(name)


@pytest.mark.parametrize("language", FRAGMENTS_BY_LANGUAGE)
def test_incremental_results_equal_those_of_a_new_parser(language):
    generator = random.Random(0)
    fragments = ["The key", " is old. ", " ", "\n", "\n", "\n\n", "\r\n", "\r", *FRAGMENTS_BY_LANGUAGE[language]]
    parser = ProseParser(language)
    source = ""
    for _ in range(200):
        start = generator.randint(0, len(source))
        source = (
            source[:start] + "".join(generator.choices(fragments, k=2)) + source[start + generator.choice([0, 5]) :]
        )
        parser.invalidate_from_offset(start)
        offset = generator.randint(0, len(source))
        assert parser.is_prose(source, offset) == ProseParser(language).is_prose(source, offset)
        assert parser.find_sentence_at(source, offset) == ProseParser(language).find_sentence_at(source, offset)


@pytest.mark.parametrize(
    ("language", "unit"),
    [
        ("rst", "Find the needle::\n\n   some\n\n   code\n\n"),
        ("latex", "Find the needle.\n\\begin{verbatim}\nsome\n\ncode\n\\end{verbatim}\n"),
        ("org", "* Title\nFind the needle.\n#+begin_src\nsome\n\ncode\n#+end_src\n"),
        ("asciidoc", "== Title\n\nFind the needle.\n\n----\nsome\n\ncode\n----\n\n"),
        ("typst", "= Title\nFind the needle.\n```\nsome\n\ncode\n```\n\n"),
        ("html", "<p>Find the needle.</p>\n<pre>some\n\ncode</pre>\n"),
    ],
)
def test_large_document_is_classified_in_any_order(language, unit):
    source = unit * 20_000
    parser = ProseParser(language)
    for unit_index in (10_000, 19_000, 18_500, 3, 4_000):
        assert parser.is_prose(source, source.index("needle", unit_index * len(unit)))
        assert not parser.is_prose(source, source.index("code", unit_index * len(unit)))
