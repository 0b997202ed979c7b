"""Tests `ProseParser.is_prose`. `✓` marks a caret in prose, and `✗` marks a caret outside prose."""

import re

import pytest

from seqassist.engine.prose import ProseParser


def assert_classification(language: str, marked_source: str) -> None:
    for variant in (
        marked_source,
        "\ufeff" + marked_source,
        marked_source.replace("\n", "\r\n"),
        marked_source.replace("\n", "\r"),
    ):
        source = re.sub("[✓✗]", "", variant)
        incremental_parser = ProseParser(language)
        typed_text = ""
        for character in variant:
            if character in "✓✗":
                assert ProseParser(language).is_prose(source, len(typed_text)) == (character == "✓"), typed_text
                assert incremental_parser.is_prose(typed_text, len(typed_text)) == (character == "✓"), typed_text
            else:
                incremental_parser.invalidate_from_offset(len(typed_text))
                typed_text += character
                incremental_parser.is_prose(typed_text, len(typed_text))


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("plaintext", "✓a\n```\n    b✓"),
        ("markdown", "✓a✓\n```py✗\n✗b\n\nc✗\n```✗\n✓d"),
        ("markdown", "````\n```\n~~~~\n    ````\na✗\n````\nb✓"),
        ("markdown", "```a``` b✓\nc✓"),
        ("markdown", "> ```\n> a✗\n\nb✓"),
        ("markdown", "- ```\n  a✗\n  ```\n\n    b✓\n- ~~~\n  c✗\nd✓"),
        ("markdown", "a\n    b✓\n\n    c✗ d✗\n\n\te✗\nf✓"),
        ("markdown", "- a\n    - b✓ c✓\n\n      d✓\n\n          e✗"),
        ("markdown", "!!! note\n\n    a✓ b✓\n\n        c✗\n\n    ```\n    d✗\n    ```\ne\n\n    f✗"),
        ("markdown", "---\ntitle: a✗\n---\nb✓"),
        ("markdown", "---\n\na✓"),
        ("markdown", "$$\na✗\n$$\nb✓\n\n<pre>\nc✗\n</pre>\nd✓"),
        ("restructuredtext", "a::✓\n\n  b✗\n\n    c✗\n\nd✓\n\n>>> e✗\nf✗\n\ng✓"),
        ("restructuredtext", ".. note::\n\n  a✓\n\n  .. code:: c\n\n    b✗\n\n  c✓"),
        ("latex", "a✓\n\\begin{align*}\nb✗\n\\end{align*}\nc✓\n\\[\nd✗\n\\]\n% e✓"),
        ("git-commit", "a✓\n\n# b✗\nc✓\ndiff --git d\n\ne✗"),
        ("mail", "> a✗\n```\nb✗\n```\nc✓"),
        ("python", "#!/bin/a✗\n✗a = '# b✗'✗  # ✓c✓ d✓\n✗e"),
        ("python", 'def f():\n    """✓a\n\n    b✓\n    """✗\n    c = """\n    # d✗\n    """\n    # e✓'),
        ("javascript", "a = `${\nb✗\n}\n// c✗`; /* d✓\n\ne✓ */✗ f = /[/*]/✗; // g✓"),
        ("typescript", 'let a = "http://b✗"; /** c✓\n * d✓ */ e✗'),
        ("java", "class A { /* a✓\nb✓ */ char c = '\"'✗; // d✓\n✗}"),
        ("c", "#include <a✗>\n#define B c✗ /* d✓ */\nint f(/* e✓\nf✓ */) {✗\n// g✓"),
        ("cpp", 'auto a = R"(\n// b✗\n)"; // c✓'),
        ("csharp", '#region a✗\nvar b = @"\n// c✗\n"; /// d✓'),
        ("go", "var a = `\n// b✗\n` // c✓\n/* d\ne✓"),
        ("rust", "#[a✗]\nfn f<'a>() {} /* /* b */\nc✓ */✗ /// d✓\n✗"),
        ("ruby", 'a = <<~B\n  # c✗\n  it\'s\nB\n"#{d✗}" # e✓\n=begin\nf✓\n=end\ng✗'),
        ("php", "a✗ <?php\n$b = '#c✗';\n# d✓\n/* e\nf✓"),
        ("sh", "echo $#✗ ${#a}✗ # b✓\ncat <<END\nit's\n# c✗\nEND\n# d✓"),
        ("rust", "/// a✓\n/// ```\n/// b✗\n///\n/// # c✗\n/// ```\n/// d✓\n/// ```rust\n/// e✗\nfn f() {}\n// g✓"),
        ("typescript", "/**\n * ```ts\n * a✗\n * ```\n * b✓\n * ```\n */\n/**\n * c✓\n */\nd; // e✓"),
        ("python", 'def f():\n    """a\n\n    ```\n    b✗\n    ```\n    c✓\n    ```\n    """\n    d = 1  # e✓'),
        ("go", "// Use ```a``` here✓\n// b✓"),
        ("javascript", "f();\n/**\n * a✓\n */\ng✗();\n// b✓"),
        ("python-ts-mode", "a✗ # b✓"),
    ],
)
def test_classifies_caret_offsets(language: str, marked_source: str) -> None:
    assert_classification(language, marked_source)
