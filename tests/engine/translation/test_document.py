"""Tests whole-file translation with identity, adversarial and bundled translators."""

import random
import re
import warnings
from pathlib import Path

import pytest
from document_round_trip import parse_markdown_structure, parse_python_without_docstrings, render_markdown

from seqassist.engine.translation import Notice, NoticeKind, Translation, translate_document, translate_identically
from seqassist.engine.translation.alignment.word_alignment import Link

REPOSITORY_ROOT = Path(__file__).parents[3]
ADVERSARIAL_FRAGMENTS = [
    *["訳", "文。", "「語」", " ", "\n", "    ", "1. ", "- ", "# ", "> ", "`a`", *"\\\"'`*_|#<>&[]{}%$-!="],
    *['"""', "'''", "-->", "<b>", "<div>", "\\u", "\\N", "&lt;", "](a)", "[ref]", "~~", "<!--", "```", "---", "**"],
]
MARKDOWN_PHRASES = [
    *["the file", "is old. It", "`a*b`", "**bold text**", "_thin_", "[the guide](a.md)", "[ref]", "[it][ref]", "\\*"],
    *["**Stop. Go**", "<b>tag</b>", "![an image](b.png)", "&amp;", "<https://a.example>", "~~gone~~", "[*a* link](c)"],
]
MARKDOWN_BLOCKS = [
    *["{}\n{}", "# {}", "{}\n===", "> {}\n> {}", "- {}\n  {}\n- {}", "1. {}\n\n   > {}", "{}  \n{}", "<p>{}</p>"],
    *[
        "| {} | {} |\n|--|--|\n| {} | {} |",
        "{} | {}\n--|--",
        "```\n{}\n```",
        "{}\n\n    {}",
        '!!! note "Title"\n\n    {}',
    ],
]
PYTHON_STATEMENTS = [
    *["# {}\n# {}", "a = 1  # {}", 'b = "{}"', 'def f():\n    """{}"""', "def g():\n    r'''{}\n\n    {}\n    '''"],
    *['class A:\n    """{}\n\n    Args:\n        a: {}\n    """', 'c = [\n    1,  # {}\n    """{}""",\n]'],
]
PYTHON_PHRASES = ["the file", "is old. It", "``a``", "*bold*", ":func:`f`", "works well"]


def create_document(rng, templates, phrases):
    def create_sentence(_):
        return f"Read {' '.join(rng.choices(phrases, k=rng.randint(1, 4)))} now{rng.choice(['.', ''])}"

    text = "\n\n".join(re.sub(r"\{\}", create_sentence, template) for template in rng.choices(templates, k=4)) + "\n"
    return rng.choice(["", "\ufeff"]) + text


def create_adversarial_translator(rng):
    """Return a translator that shuffles and drops words, and emits markup characters between them."""

    def translate_sentence(sentence):
        words = [word for word in re.finditer(r"`[^`]+`|\S+", sentence) if rng.random() < 0.9]
        result = Translation(sentence, rng.choice(ADVERSARIAL_FRAGMENTS) * (rng.random() < 0.3))
        for word in rng.sample(words, len(words)):
            japanese = word[0] if word[0].startswith("`") else "語"
            start = len(result.translation)
            result.alignment.append(Link(word.span(), (start, start + len(japanese)), 1.0))
            result.translation += japanese + rng.choice(ADVERSARIAL_FRAGMENTS) * (rng.random() < 0.3)
        return result

    return lambda sentences, _: [translate_sentence(sentence) for sentence in sentences]


@pytest.mark.parametrize(
    ("language", "templates", "phrases", "suffix", "parse"),
    [
        ("markdown", MARKDOWN_BLOCKS, MARKDOWN_PHRASES, "\n[ref]: ref.md\n", parse_markdown_structure),
        ("python", PYTHON_STATEMENTS, PYTHON_PHRASES, "", parse_python_without_docstrings),
    ],
    ids=["markdown", "python"],
)
def test_adversarial_translator_cannot_change_the_parse(language, templates, phrases, suffix, parse):
    rng = random.Random(0)
    changed_count = 0
    for _ in range(100):
        source = (create_document(rng, templates, phrases) + suffix).replace("\n", rng.choice(["\n", "\r\n"]))
        text = translate_document(source, language, create_adversarial_translator(rng)).text
        with warnings.catch_warnings(action="ignore"):
            assert parse(text) == parse(source), text
        assert text.startswith("\ufeff") == source.startswith("\ufeff")
        assert set(re.findall(r"\r\n?|\n", text)) == set(re.findall(r"\r\n?|\n", source))
        changed_count += "語" in text
    assert changed_count > 80


def test_identity_translator_keeps_generated_markdown():
    rng = random.Random(0)
    for _ in range(100):
        source = create_document(rng, MARKDOWN_BLOCKS, MARKDOWN_PHRASES) + "\n[ref]: ref.md\n"
        result = translate_document(source, "markdown", translate_identically)
        assert result.notices == []
        assert parse_markdown_structure(result.text) == parse_markdown_structure(source)


@pytest.mark.parametrize(
    "path", sorted([*REPOSITORY_ROOT.glob("*.md"), *REPOSITORY_ROOT.glob("docs/*.md")]), ids=lambda path: path.name
)
def test_identity_translator_keeps_the_project_docs(path):
    source = path.read_text(encoding="utf-8")
    result = translate_document(source, "", translate_identically, file_name=path.name)
    assert render_markdown(result.text) == render_markdown(source)
    assert result.notices == []


def test_notices_have_lines_and_leave_the_rest_translated(translator):
    long_sentence = "Word " + "word " * 900 + "ends."
    nonsense = "Quoth the gimbling slithy borogove, mome raths outgrabe whither tove."
    image = f"(data:image/png;base64,{'A' * 5000})"
    source = f"I am a student.\r\n\r\n{long_sentence}\r\n\r\n{nonsense}\r\n\r\n![A dog]{image}\r\n"
    result = translate_document(source, "markdown", translator.translate_sentences)
    assert result.notices == [Notice(3, NoticeKind.TOO_LONG, long_sentence), Notice(5, NoticeKind.DOUBTFUL, nonsense)]
    assert re.fullmatch(
        rf".*学生.*\r\n\r\n{long_sentence}\r\n\r\n.*\r\n\r\n!\[.*犬.*\]{re.escape(image)}\r\n", result.text
    )
    assert translator.translate(source).notices == result.notices


def test_unsafe_sentence_stays_in_english():
    def translate_sentences(sentences, _):
        return [Translation(sentence, "訳 */" if "Open" in sentence else "訳。") for sentence in sentences]

    result = translate_document("int a;\n/* Open the file. Close it. */\n", "c", translate_sentences)
    assert result.text == "int a;\n/* Open the file. 訳。 */\n"
    assert result.notices == [Notice(2, NoticeKind.UNSAFE, "Open the file.")]


def test_extracted_sentence_is_not_read_as_markdown(translator):
    assert "&amp;" not in translator.translate_sentence("Use a & b.").translation
    assert translator.translate_sentence("# Open the file.").sentences[0].attention.source_words[0] == (0, 1)


def test_plain_text_gets_no_markdown_escapes(translator):
    assert "\\" not in translator.translate("It converts the text at *input to the text at *output.").translation


def test_wrapped_quote_is_translated_whole(translator):
    whole = translator.translate("Keep a copy of your data.").translation
    assert translator.translate("> Keep a copy of\n> your data.\n").translation == f"> {whole}\n"


def test_heading_gets_an_anchor_when_the_text_links_to_it(translator):
    text = translator.translate("# Getting started\n\nRead [this part](#getting-started).").translation
    assert re.match(r'# <a id="getting-started"></a>[^。\n]+\n', text)
