"""Tests whole-file translation of source files with identity, fixed and syntax-heavy translators."""

import ast
import doctest
import random
import re
import warnings
from collections.abc import Callable

import pytest
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String

from seqassist.engine.prose import AlignedTranslation, ProseParser, SentenceRewrite, align_identically, rewrite_document

SYNTAX_FRAGMENTS = [
    *"訳文。\n\r\u2028\0\\\"'`*/#-$ ",
    *['"""', "'''", "*/", "/*", "-->", "]]", "?>", "\\u", "\\N", "??/", "\n>>> ", "=end", "-}", "noqa"],
]
SENTENCES = ["Open the file.", "It has\n{margin}two lines.", "Call `load()` on\n{margin}the **new** row.", "Keep it"]
TEMPLATES_BY_LANGUAGE = {
    "python": {
        'def f(a):\n    """{text}\n\n    >>> f(1)\n    the output\n    """\n    return a\n': "    ",
        "class A:\n    '''{text}'''\n": "    ",
        'b = f(\n    """{text}"""\n)\n': "    ",
        "# {text}\n# pylint: disable=all\nc = 'The file is missing.'\n": "# ",
    },
    "c": {"/* {text}*/ int a;\n": " * ", '// {text}\nchar *b = "The file is missing.";\n': "// "},
    "rust": {"/** {text} */\nfn a() {{}}\n": " * ", "/// {text}\nfn b() {{}}\n": "/// "},
    "javascript": {"/**\n * @param {{int}} a - {text}\n */\nf(a);\n": " *   ", "g(); // {text}\n": "     // "},
    "lua": {"--[[ {text}]] a = 1\n": "", "-- {text}\nb = 2\n": "-- "},
    "ruby": {"=begin\n{text}\n=end\na = 1\n": "", "# {text}\nb = 2\n": "# "},
}


def translate_source(
    language: str, source: str, translate: Callable[[str], AlignedTranslation], **options: bool
) -> str:
    parser = ProseParser(language)
    paragraphs = [
        [SentenceRewrite(sentence, translate(sentence.text)) for sentence in paragraph]
        for paragraph in parser.iterate_paragraphs(source)
    ]
    return rewrite_document(parser, source, paragraphs, **options).text


def generate_source(language: str, rng: random.Random) -> str:
    templates = rng.choices(list(TEMPLATES_BY_LANGUAGE[language].items()), k=4)
    return "\n".join(
        template.format(text=" ".join(rng.choices(SENTENCES, k=2)).format(margin=margin))
        for template, margin in templates
    )


def parse_code(language: str, source: str) -> list[str]:
    """Return the code, tags and directives of `source`, and for Python its AST and doctests."""
    tags = re.findall(r"@param \{int\} a|# pylint: disable=all", source)
    if language != "python":
        tokens = get_lexer_by_name(language).get_tokens(source)
        return tags + [text for kind, text in tokens if kind not in Comment and kind not in String.Doc and text.strip()]
    with warnings.catch_warnings(action="error"):
        tree = ast.parse(source)
    examples = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            examples += doctest.DocTestParser().get_examples(ast.get_docstring(node))
            del node.body[0]
    return [*tags, ast.dump(tree), *(example.source + example.want for example in examples)]


@pytest.mark.parametrize("language", TEMPLATES_BY_LANGUAGE)
def test_identity_translation_keeps_code_and_words(language: str) -> None:
    rng = random.Random(0)
    for _ in range(5):
        source = generate_source(language, rng)
        result = translate_source(language, source, align_identically)
        assert parse_code(language, result) == parse_code(language, source)
        assert re.findall(r"[\w`.]+|\*\*new", result) == re.findall(r"[\w`.]+|\*\*new", source)


@pytest.mark.parametrize("bilingual", [False, True])
@pytest.mark.parametrize("language", TEMPLATES_BY_LANGUAGE)
def test_syntax_in_a_translation_never_changes_code(language: str, *, bilingual: bool) -> None:
    rng = random.Random(0)

    def translate(_: str) -> AlignedTranslation:
        return AlignedTranslation("".join(rng.sample(["訳", *rng.choices(SYNTAX_FRAGMENTS, k=2)], k=3)))

    written_count = 0
    for _ in range(15):
        source = generate_source(language, rng).replace("\n", rng.choice(["\n", "\r\n"]))
        result = translate_source(language, source, translate, bilingual=bilingual)
        assert parse_code(language, result) == parse_code(language, source), result
        written_count += result.count("訳")
    assert written_count > 30


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", "  # It has\n  # two lines. Keep\n  # it.\n", "  # 訳。\n  # 訳。\n"),
        ("c", "/* It has\r\n * two lines. Keep it. */", "/* 訳。\r\n * 訳。 */"),
        ("python", '"""Use it::\n\n    the code\n"""', '"""訳::\n\n    the code\n"""'),
        ("python", '"""Do it.\n\nArgs:\n    a (int): The key.\n"""', '"""訳。\n\nArgs:\n    a (int): 訳。\n"""'),
        ("python", "x = 1  # Too long.  # noqa: E501\n", "x = 1  # 訳。  # noqa: E501\n"),
        ("python", "# coding: ascii\n# Keep it.\n", "# coding: ascii\n# Keep it.\n"),
        ("yaml", "a: |\n  # Keep it.\n# Open it.\nb: Keep it.\n", "a: |\n  # Keep it.\n# 訳。\nb: Keep it.\n"),
    ],
)
def test_replaces_only_the_sentences(language: str, source: str, expected: str) -> None:
    assert translate_source(language, source, lambda _: AlignedTranslation("訳。")) == expected


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("cpp", "/// Copy \\p count bytes.\n", "/// 全 \\p count を写す。\n"),
        ("python", "# Copy :data:`count` bytes.\n", "# 全 :data:`count` を写す。\n"),
        ("java", "/** Copy {@code count} bytes. */", "/** 全{@code count}を写す。 */"),
    ],
)
def test_restores_inline_code(language: str, source: str, expected: str) -> None:
    assert translate_source(language, source, lambda _: AlignedTranslation("全`count`を写す。")) == expected
