"""Tests the prose of source files. `⟦` and `⟧` enclose each expected sentence."""

import pytest
from marked_sentences import check_sentences

from seqassist.engine.prose import ProseParser


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("ruby", "# @param limit [Integer] ⟦The row count.⟧\n# @param [Array<String>, nil] keys ⟦the keys⟧\n"),
        ("ruby", "# ⟦Opens the file⟧\n# @raise [IOError] ⟦if it is locked⟧\n# @return [File] ⟦the open file⟧\n"),
        ("ruby", "# @option opts [String] :mode ('r') ⟦the access mode⟧\n# @yield [a, b] ⟦each pair of rows⟧\n"),
        ("javascript", "/**\n * @throws {Error} ⟦Invalid tokens are rejected.⟧\n * @param {int} [n=1] ⟦a count⟧\n */"),
        (
            "javascript",
            "/**\n * ⟦Opens it⟧\n * @custom ⟦Needs a token⟧\n * @async\n * @memberof Pool\n * @fires open\n */",
        ),
        ("java", "/**\n * ⟦Opens it⟧\n * @implNote ⟦This is slow⟧\n * <pre>{@code\n * open the file\n * }</pre>\n */"),
        ("php", "<?php\n/** @return string|null ⟦The user name⟧ */"),
        (
            "cpp",
            "/// \\brief ⟦Copies bytes⟧\n/// \\pre ⟦The buffer is empty⟧\n/// \\code{.c}\n/// do it\n/// \\endcode\n",
        ),
        ("c", "/**\n * @size: ⟦the length of\n * @buf in bytes⟧\n * @flags: ⟦unused⟧\n */"),
        ("rust", "/// ⟦Creates it.⟧\n/// ~~~\n/// use the table\n/// ```\n/// ~~~\n/// ⟦It is empty.⟧\nfn f() {}"),
        ("rust", "//! ⟦the crate⟧\n/// ⟦the function⟧\nfn f() {}"),
        ("python", '"""\n:raises ValueError: ⟦if the key is stale⟧\n⟦See :func:`load` for more.⟧\n"""'),
        ("python", '"""\n⟦Returns:⟧\n    bool: ⟦True on success⟧\n\n⟦Raises:⟧\n    KeyError: ⟦if absent⟧\n"""'),
        ("python", '"""\n⟦Returns⟧\n-------\nlist of str\n    ⟦the names⟧\nint\n    ⟦their count⟧\n"""'),
        ("yaml", "## @param image.tag ⟦Overrides the image tag⟧\n# -- ⟦Whether to create an account⟧\n# size: 3\n"),
        ("sh", "# ⟦Removes the logs⟧\n# shellcheck disable=SC2086\n# ⟦Usage⟧: a.sh [-f]\n#   -f   ⟦force it⟧\n"),
        ("python", "x = 1  # ⟦too long to wrap⟧  # noqa: E501\n# pylint: disable=all\n# ⟦the next step⟧\n"),
        ("python", "# /// script\n# dependencies = [\n# ]\n# ///\n# ⟦the entry point⟧\n"),
        ("javascript", "// ⟦needed here⟧\n// eslint-disable-next-line no-console\n/* istanbul ignore next */"),
        ("go", "// ⟦the assets⟧\n//go:embed static\n//nolint:errcheck\n// +kubebuilder:validation:Optional\nvar a"),
        ("go", 'func Example() {\n\t// Output:\n\t// the first line\n}\n\n// static int count\nimport "C"'),
        ("c", "// SPDX-License-Identifier: MIT\n// Copyright 2026 Ann Lee\n// ⟦the parser⟧\n// clang-format off\n"),
        ("python", "# TODO(al): ⟦drop this soon⟧\n# for item in items:\n#     use item\n# import os\n# x = f(a, b)\n"),
        ("javascript", "// ⟦the old way⟧\n// const rows = await load();\n// if (rows) {\n//   return rows;\n// }\n"),
        ("python", "# ⟦if the file is missing:⟧\n\n# ⟦return the first row⟧\n\n# ⟦the result of\n# load(path)⟧\n"),
        ("python", "# ---- ⟦Helper functions⟧ ----\n# ⟦shared by both parsers⟧\n"),
        ("python", '"""\n⟦Example:⟧\n    run the tool\n"""\n# ⟦global variables⟧\n\n# ⟦export it⟧\n'),
        ("typescript", "/** @template T - ⟦The row type⟧ */\n/* global $, jQuery */"),
        ("cpp", "}  // namespace detail\n"),
        ("php", "// ⟦a fragment without its opening tag⟧\n$a = 1;"),
        ("java", " * ⟦a fragment that starts\n * inside a comment⟧\n */\nint count;"),
    ],
)
def test_applies_comment_conventions(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("javascript", "/** Read {@link https://a.example the user guide} now. */", "Read the user guide now."),
        ("javascript", "/** Read {@link Guide|the guide} or [this]{@link B} now. */", "Read the guide or this now."),
        (
            "java",
            "/** Call {@link A#f(int, int)} or {@link A#f(a, b) this} now. */",
            "Call `A#f(int, int)` or this now.",
        ),
        ("cpp", "/// Copies \\p count bytes to @p out now.\n", "Copies `count` bytes to `out` now."),
        ("rust", "/// Get a [Table], [`Row`] or [a::b()] now.\n", "Get a `Table`, `Row` or `a::b()` now."),
        ("ruby", "# Call {Pool#get} with +nil+ now.\n", "Call `Pool#get` with `nil` now."),
        ("go", "// Close closes the pool now.\nfunc (p *Pool) Close() {}", "`Close` closes the pool now."),
        ("go", "// A Pool is empty\n// now.\n//\n// More.\ntype Pool struct{}", "A `Pool` is empty now."),
        ("go", "type A struct {\n\t// Size is zero now.\n\tSize int\n}", "`Size` is zero now."),
        ("go", "// New returns a pool now.\n", "`New` returns a pool now."),
        ("go", "// Close the pool now.\npool.Close()", "Close the pool now."),
        ("python", 'f(f"Copy {a.b} to \\"it\\" now.\\nNext one")', 'Copy `{a.b}` to "it" now.'),
        ("python", 'f("Copy the "\n  "file now.", "other text")', "Copy the file now."),
        ("javascript", "f(`Copy the ${a + b} now`)", "Copy the `${a + b}` now"),
        ("jsx", "f(<p>\n  Don't <b>copy</b> {name}\n  now.\n</p>)", "Don't copy `{name}` now."),
    ],
)
def test_parses_inline_markup(language: str, source: str, expected: str) -> None:
    sentence = ProseParser(language).find_sentence_at(source, source.index("now"))
    assert sentence
    assert sentence.text == expected


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("python", "f('⟦The file is missing.⟧', 'two words', 'a/b c_d e.f')"),
        ("python", 'f(\n    """⟦The file is missing.⟧"""\n)'),
        ("c", 'puts("⟦Cannot open the file⟧\\n");'),
        ("rust", 'panic!(r#"⟦the lock is poisoned⟧"#);'),
        ("go", 'errors.New("⟦the pool is closed⟧")'),
        ("json", '{"the long key": "⟦Save file⟧", "a": ["⟦Cancel⟧", "build"]}'),
        ("toml", 'name = "app"\ndescription = "⟦A small tool⟧"\n'),
        ("yaml", "name: ⟦Run the tests⟧\nimage: nginx\nitems:\n  - '⟦the first item⟧'\n  - a: \"⟦it failed⟧\"\n"),
        ("yaml", "a:\n  text: >\n    ⟦The server closes\n    the socket.⟧\n  b: ⟦a plain\n    wrapped value⟧\n"),
        (
            "jsx",
            "a = <ul className='a b'>\n  <li>⟦First item⟧</li>\n  {b && <li>⟦See http://a.example⟧</li>}\n</ul>;\nc",
        ),
        ("tsx", "const a: Array<string> = f<T>(b);\nif (a <b || c> d) return some;"),
    ],
)
def test_strings_and_values_are_hoverable_but_not_rewritten(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)
    source = marked_source.replace("⟦", "").replace("⟧", "")
    assert not list(ProseParser(language).iterate_paragraphs(source))


@pytest.mark.parametrize(
    ("language", "prefix", "expected"),
    [
        ("python", "a = 'The file is ", False),
        ("yaml", "a: The file is ", False),
        ("json", '{"a": "The file is ', False),
        ("javascriptreact", "return (\n  <p a={{b: 1}} onClick={() => c}>\n    The file is ", True),
        ("typescriptreact", "return <p>The {fi", False),
        ("typescriptreact", "return <p cla", False),
        ("typescriptreact", "a = <p>The <br/> file</p>;\nconst ", False),
    ],
)
def test_ghost_text_appears_in_jsx_text_but_not_in_strings(language: str, prefix: str, *, expected: bool) -> None:
    assert ProseParser(language).is_prose(prefix, len(prefix)) == expected
