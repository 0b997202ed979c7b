"""Tests `ProseParser.sentence_at`. `§` precedes the queried character."""

import pytest

from seqassist.engine.prose import ProseParser

WRAPPED_SENTENCE = "The cache (e.g. in v1.2) keeps old keys."


def assert_sentence(language: str, marked_source: str, expected: str | None) -> None:
    for variant in (
        marked_source,
        "\ufeff" + marked_source,
        marked_source.replace("\n", "\r\n"),
        marked_source.replace("\n", "\r"),
    ):
        source = variant.replace("§", "")
        offset = variant.index("§")
        sentence = ProseParser(language).find_sentence_at(source, offset)
        assert (sentence and sentence.text) == expected
        if sentence:
            assert sentence.text[sentence.find_index(offset)] == source[offset]


@pytest.mark.parametrize(
    ("language", "template"),
    [
        ("plaintext", "Title\n=====\nFirst one. {}\n{} Last one."),
        ("no-such-language", "\t{}\n{}"),
        ("markdown", "# Title\n{}\n{}\n- item"),
        ("markdown", "1. Outer\n\n    > - {}\n    >   {}\n"),
        ("markdown", "!!! note\n\n    {}\n    {}\n"),
        ("markdown", '???+ tip "A title"\n    {}\n    {}\n'),
        ("markdown", 'Text\n\n=== "Linux"\n\n    {}\n    {}\n'),
        ("restructuredtext", ".. note::\n\n   {}\n   {}\n"),
        ("latex", "\\section{{Title}}\n{} % aside\n% more\n{}\n\\begin{{itemize}}"),
        ("latex", "Text\n% {}\n% {}\n"),
        ("gitcommit", "Fix it\n\n{}\n{}\nSigned-off-by: A <a@example.com>\n"),
        ("mail", "Ann wrote\n> > Earlier words\n> {}\n> {}\nMy answer"),
        ("python", "x = 1  # other\n# {}\n# {}\ny = 2"),
        ("python", "x = 1  # {}\n       # {}\n"),
        ("python", 'def f():\n    r"""{}\n    {}"""\n'),
        ("python", 'def f():\n\t"""Title\n\n\t{}\n\t{}\n\t"""\n'),
        (
            "python",
            'def f(a, b):\n    """Title.\n\n    Args:\n        a (int): {}\n            {}\n        b: Other\n    """',
        ),
        ("javascript", "/**\n * Title\n * @param {{string}} key - {}\n *   {}\n * @returns more\n */\nf();"),
        ("typescript", "class A {{\n  // {}\n  // {}\n  a = 1;\n}}"),
        ("typescriptreact", "const a = <p>Don't</p>;\n// {}\n// {}\n"),
        ("java", "class A {{\n\t/**\n\t * {}\n\t * {}\n\t */\n\tvoid f() {{}}\n}}"),
        ("c", "#include <a.h>\n/* {}\n   {} */\nint f(void);"),
        ("cpp", "int a; // other\n//! {}\n//! {}\nint b;"),
        ("csharp", "/// <summary>\n/// {}\n/// {}\n/// </summary>\nclass A {{}}"),
        ("go", "package a\n\n// TODO(ann): {}\n// {}\nfunc f() {{}}"),
        ("rust", "/// # Title\n/// {}\n/// {}\nfn f() {{}}"),
        ("rust", "/*\n * {}\n * {}\n */\nfn f() {{}}"),
        ("ruby", "def f\n  # {}\n  # {}\nend"),
        ("ruby", "=begin\n{}\n{}\n=end\n"),
        ("php", "<?php\n/**\n * @param int $key {}\n * {}\n */"),
        ("shellscript", "#!/bin/sh\n# {}\n# {}\nls"),
        ("lua", "--[[ {}\n{} ]]"),
        ("haskell", "-- | {}\n-- {}\nf = 1"),
        ("sql", "-- {}\n-- {}\nSELECT 1;"),
        ("html", "<p>a</p>\n<!-- {}\n{} -->"),
        ("css", "a {{\n  /* {}\n   * {} */\n}}"),
        ("yaml.ansible", "a:\n  # {}\n  # {}\n  b: 1"),
        ("emacs-lisp", ";; {}\n;; {}\n(f)"),
        ("elixir", '  @doc """\n  {}\n  {}\n  """\n  def f, do: 1'),
        ("julia", '"""\n{}\n{}\n"""\nf() = 1'),
        ("bat", "REM {}\nREM {}\n"),
    ],
)
def test_joins_wrapped_sentence(language: str, template: str) -> None:
    assert_sentence(language, template.format("The §cache (e.g. in", "v1.2) keeps old keys."), WRAPPED_SENTENCE)
    assert_sentence(language, template.format("The cache (e.g. in", "v1.2) keeps §old keys."), WRAPPED_SENTENCE)


@pytest.mark.parametrize(
    ("language", "marked_source", "expected"),
    [
        ("markdown", "## A §title ##", "A title"),
        ("markdown", "A §title\n---\nText", "A title"),
        ("markdown", "---\na: b\n---\nThe §text", "The text"),
        ("markdown", "```\ncode\n```\nThe §text", "The text"),
        ("markdown", "- [x] **Very *§bold***, _thin_ and ~~gone~~", "Very bold, thin and gone"),
        ("markdown", "See [the §guide](a_(b).md), [this][ref] and [`f`].[^1]", "See the guide, this and `f`."),
        ("markdown", "[![Build §state](a.svg)](b)", "Build state"),
        ("markdown", "Run ``a. *B*`` §or `` a`b ``. Next", "Run `a. *B*` or `` a`b ``."),
        ("markdown", "Run `§make` now.", "Run `make` now."),
        (
            "markdown",
            "Open <https://a.example/_b_> §for snake_case_name",
            "Open https://a.example/_b_ for snake_case_name",
        ),
        ("markdown", "A \\*star\\* &amp; <b>§bold</b> <kbd>Tab</kbd> $x^2$", "A *star* & bold `Tab` `x^2`"),
        ("markdown", "It §costs $5 or $6.", "It costs $5 or $6."),
        ("markdown", "a | b\n--|--\none `x|y` | the §cell\n", "the cell"),
        ("markdown", '<p align="center">\n  A §banner\n</p>', "A banner"),
        ("markdown", "> [!NOTE]\n> Take §care.", "Take care."),
        ("markdown", "これは例です。This is §English.", "This is English."),
        ("plaintext", 'The §word "ありがとう" means thanks.', 'The word "ありがとう" means thanks.'),
        ("plaintext", "- one item\n- §another\x0citem\u2028here", "another item here"),
        ("plaintext", "Pass *args §and **kwargs to __init__.", "Pass *args and **kwargs to __init__."),
        ("rst", "Use ``a``, :py:func:`~b` §and `the site <https://a.example>`_.", "Use `a`, `b` and the site."),
        ("rst", "For §example::\n\n    code", "For example:"),
        ("rst", "- Item::\n\n    code\n\n  More §text.", "More text."),
        (
            "latex",
            "\\item We \\emph{§use} \\texttt{a\\_b}, \\verb|%c| and $x$~\\cite{k}.",
            "We use `a_b`, `%c` and `x`.",
        ),
        ("latex", "\\section*{The ``§best'' 5\\% of \\LaTeX{}}\nText", 'The "best" 5% of LaTeX'),
        ("latex", "It §works\\footnote{Not always.} well.", "It works well."),
        ("latex", "It works\\footnote{Not §always.} well.", "Not always."),
        ("git-commit", "fix(core): §keep old keys\n\nBody", "keep old keys"),
        ("mail", "From: a@example.com\nSubject: Re: The §plan\nTo: b@example.com", "The plan"),
        ("java", "/** Returns {@code null} §or {@link A#b}. */", "Returns `null` or `A#b`."),
        ("csharp", '/// <param name="a">A §key of <see cref="B"/>.</param>', "A key of `B`."),
        ("python", 'def f(a):\n    """Title\n\n    :param a: The §key\n    :type a: str\n    """', "The key"),
        ("python", "a = 1  # first §note\nb = 2  # second note", "first note"),
        ("python", "# first §note\n\n# second note", "first note"),
        ("c", "/* first note */\n/* second §note */", "second note"),
        ("c", "// It §has to call free(p);\n// then it returns.", "It has to call free(p); then it returns."),
        ("c", "/* not §closed yet", "not closed yet"),
    ],
)
def test_strips_markup(language: str, marked_source: str, expected: str) -> None:
    assert_sentence(language, marked_source, expected)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("plaintext", "§"),
        ("plaintext", "これは §VS Code の拡張です。"),
        ("plaintext", "https://a.example/§some/page"),
        ("plaintext", "some §junk \x00\x01"),
        ("plaintext", "§word " + "word " * 300),
        ("markdown", "```\nsome §code\n```"),
        ("markdown", "Text\n\n    some §code"),
        ("markdown", "---\n§title: The title\n---"),
        ("markdown", "§# Title"),
        ("markdown", "A [link](§target)."),
        ("markdown", "[name]: §target"),
        ("markdown", "`only §code`"),
        ("rst", ".. image:: §picture.png"),
        ("rst", ".. code-block:: c\n\n   some §code"),
        ("latex", "\\usepackage{§babel}"),
        ("latex", "\\begin{verbatim}\nsome §code\n\\end{verbatim}"),
        ("gitcommit", "Fix\n\ndiff --git a b\n+some §code"),
        ("python", "§value = 1  # note"),
        ("python", "# note\n§value = 1"),
        ("python", "a = '# no §comment'"),
        ("python", "a = 1  # §noqa: E501"),
        ("python", '"""Title\n\n>>> f()\nsome §output\n"""'),
        ("javascript", "// §console.log(value);"),
        ("javascript", "/**\n * @example\n * some §code\n */"),
        ("c", "#if 0\nsome §code\n#endif"),
        ("go", "// Use it so:\n//\n//\tsome §code\n"),
        ("rust", "/// ```\n/// some §code\n/// ```\nfn f() {}"),
    ],
)
def test_returns_none_outside_english_prose(language: str, marked_source: str) -> None:
    assert_sentence(language, marked_source, None)
