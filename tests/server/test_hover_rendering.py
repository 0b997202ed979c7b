"""Escaping and highlighting in each hover style."""

import html
import random
import re

import pytest
from markdown_it import MarkdownIt

from seqassist.engine import Link, Translation
from seqassist.engine.translation.checks import CHECKS
from seqassist.engine.translation.result import TranslatedSentence
from seqassist.server.hover_rendering import SOURCE_LABEL, render_hover
from seqassist.server.hover_style import HoverStyle

MARKUP_FRAGMENTS = [
    "車",
    "「",
    "」",
    "。",
    "*",
    "**",
    "_",
    "[",
    "](command:x)",
    "![",
    "<b>",
    "&amp;",
    "\\",
    "`",
    "# ",
    "1. ",
    "- ",
    "~~",
]


def render_paragraphs(translation, word_span, style):
    """Return the paragraphs of the hover of `translation` at `word_span` in `style`."""
    return render_hover(translation, word_span, style).value.split("\n\n")


def render_warning(*rule_names_by_sentence):
    """Return the warning for doubtful sentences that fail the checks in `rule_names_by_sentence`."""
    sentences = [TranslatedSentence(None, None, (), 0.2, rule_names) for rule_names in rule_names_by_sentence]
    return render_paragraphs(Translation("car", "車", sentences=sentences), (0, 3), HoverStyle.PLAIN)[1]


@pytest.mark.parametrize(
    ("style", "highlight_pattern"),
    [(HoverStyle.MARKDOWN, "【<strong>(.*)</strong>】"), (HoverStyle.HTML, "<span[^>]*>(.*)</span>")],
)
def test_text_is_escaped_and_the_highlight_is_rendered(style, highlight_pattern):
    rng = random.Random(0)
    markdown = MarkdownIt("commonmark").enable("strikethrough")
    for _ in range(500):
        before, word, after = ("".join(rng.choices(MARKUP_FRAGMENTS, k=rng.randint(1, 3))).strip() for _ in range(3))
        translation = Translation("car", before + word + after, [Link((0, 3), (len(before), len(before + word)), 1)])
        rendered = re.fullmatch(
            f"<p>([^<]*){highlight_pattern}([^<]*)</p>\n",
            markdown.render(render_paragraphs(translation, (0, 3), style)[0]),
        )
        assert rendered and [html.unescape(part) for part in rendered.groups()] == [before, word, after]


def test_code_is_rendered_as_code_and_plain_text_uses_brackets():
    translation = Translation("Use `<a>`", "`<a>`とa_bを使う", [Link((4, 9), (0, 5), 1)], code=[(0, 5), (6, 9)])
    assert render_paragraphs(translation, (4, 9), HoverStyle.MARKDOWN)[0] == "【**`<a>`**】と`a_b`を使う"
    assert render_paragraphs(translation, (4, 9), HoverStyle.PLAIN)[0] == "【`<a>`】とa_bを使う"


@pytest.mark.parametrize("code", ["load_file()", "<b>&amp;", "</code>", "*a*\\", "a`b", "[x](command:x)"])
def test_html_highlight_is_inside_the_code_element(code):
    text = f"`{code}`を使う"
    code_end = len(code) + 2
    translation = Translation("Use it", text, [Link((4, 6), (0, code_end + 1), 1)], code=[(0, code_end)])
    rendered = MarkdownIt("commonmark").render(render_paragraphs(translation, (4, 6), HoverStyle.HTML)[0])
    opening, closing = HoverStyle.HTML.value
    assert rendered == f"<p><code>{opening}{html.escape(code)}{closing}</code>{opening}を{closing}使う</p>\n"


def test_highlight_covers_the_inflected_word():
    translation = Translation("The length", "その長さ", [Link((4, 10), (2, 3), 1)])
    assert render_paragraphs(translation, (4, 10), HoverStyle.PLAIN) == ["その【長さ】", "原文: The length"]


@pytest.mark.parametrize("style", [HoverStyle.MARKDOWN, HoverStyle.HTML])
def test_english_stays_text(style):
    rng = random.Random(0)
    markdown = MarkdownIt("commonmark").enable("strikethrough")
    fragments = [*(fragment for fragment in MARKUP_FRAGMENTS if fragment != "`"), "\n\n", "<https://a.example>"]
    for _ in range(500):
        english = "a" + "".join(rng.choices(fragments, k=6))
        _, paragraph = render_paragraphs(Translation(english, "車"), (0, 1), style)
        rendered = re.fullmatch("<p>([^<]*)</p>\n", markdown.render(paragraph))
        assert rendered and html.unescape(rendered[1]) == SOURCE_LABEL + " ".join(english.split())


def test_code_in_the_english_is_rendered_as_code():
    translation = Translation("Use `<a>`, ``b`c`` or a ` sign", "車")
    paragraph = render_paragraphs(translation, (0, 3), HoverStyle.MARKDOWN)[1]
    expected = "原文: Use <code>&lt;a&gt;</code>, <code>b`c</code> or a ` sign"
    assert MarkdownIt("commonmark").renderInline(paragraph) == expected


def test_warning_gives_each_known_reason_once():
    assert render_warning(()) == "⚠ 不確かな訳です。原文も確認してください。"
    expected = "⚠ 不確かな訳です。否定が抜けているようです。原文も確認してください。"
    assert render_warning(("dropped-negation",), ("dropped-negation",)) == expected


@pytest.mark.parametrize("rule_name", CHECKS)
def test_every_check_has_a_reason(rule_name):
    assert render_warning((rule_name,)) != render_warning(())
