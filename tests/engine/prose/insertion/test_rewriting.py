"""Tests the document walk and write-back of Markdown, mail and text of no stated format, without a model."""

import re
import time

import pytest

from seqassist.engine.prose import (
    AlignedTranslation,
    MixedText,
    ProseParser,
    SentenceRewrite,
    WordLink,
    align_identically,
    rewrite_document,
)

JAPANESE_BY_WORD = {"Read": "読", "the": "其", "guide": "案内", "Save": "保存", "it": "之", "now": "今", ".": "。"}


def translate_backward(text):
    """Translate each word of `text` by itself, and reverse the order of all but the full stop."""
    words = list(re.finditer(r"`[^`]+`|\w+://\S*\w|\w+|\S", text))
    full_stop = [words.pop()] if words[-1][0] == "." else []
    japanese = ""
    links = []
    for word in [*reversed(words), *full_stop]:
        target = JAPANESE_BY_WORD.get(word[0], word[0])
        links.append(WordLink(word.span(), (len(japanese), len(japanese) + len(target))))
        japanese += target
    return AlignedTranslation(japanese, links)


def rewrite(language, source, translate, *, bilingual=False):
    parser = ProseParser(MixedText() if language is None else language)
    paragraphs = [
        [SentenceRewrite(sentence, translate(sentence.text)) for sentence in paragraph]
        for paragraph in parser.iterate_paragraphs(source)
    ]
    return rewrite_document(parser, source, paragraphs, bilingual=bilingual)


def iterate_encodings(text):
    yield text
    yield "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (
            "markdown",
            "Name | Use\n--|--\nsize | The size\ncolor | The color",
            ["Name", "Use", "size", "The size", "color", "The color"],
        ),
        ("markdown", "Run:\n\n    $ rm -rf build ...\n\n    Select name from users\n\nDone.", ["Run:", "Done."]),
        ("markdown", "<pre>\nmake all\n\nmake install\n</pre>\n\n<code>\nmake all\n</code>\n\nDone.", ["Done."]),
        ("markdown", "Sum:\n$$\na \\text{ for all rows}\n$$\n\\begin{align}\nfor all\n\\end{align}\n", ["Sum:"]),
        ("markdown", "{% highlight c %}\nreturn it\n\nnow\n{% endhighlight %}\nDone.", ["Done."]),
        ("markdown", "{{< highlight go >}}\nreturn it\n{{< /highlight >}}\nDone.", ["Done."]),
        ("markdown", "{{< note >}}\nSave it now\n{{< /note >}}\n{: .wide}\n\n[TOC]\n", ["Save it now"]),
        ("markdown", "```diff\n+ ```\n+ some code\n```\nDone.", ["Done."]),
        ("markdown", "```python\n# Open the file.\n```\n", []),
        ("markdown", "---\ntitle: How to open the file\n---\nDone.", ["Done."]),
        ("markdown", "<!-- prettier-ignore -->\n<!-- more -->\n<!-- BEGIN usage of the tool -->\n", []),
        (
            "markdown",
            "<!-- Describe the change here -->\n<p>Save it</p><p>Read it</p>",
            ["Describe the change here", "Save it", "Read it"],
        ),
        ("markdown", "<details><summary>Show it</summary>\nSave it\n</details>", ["Show it", "Save it"]),
        ("markdown", '!!! note "Read this"\n\n    Save it.\n\n??? tip\n    Done.', ["Read this", "Save it.", "Done."]),
        (
            "markdown",
            ":::tip Remember\nSave it\n:::\n:::note[Read this]{.a}\n:::\n::: package.module",
            ["Remember", "Save it", "Read this"],
        ),
        (
            "markdown",
            "First line<br>\nSecond line  \nThird line\\\nLast one",
            ["First line", "Second line", "Third line", "Last one"],
        ),
        (
            "markdown",
            "[^a]: Note\n\n    Save it.\n\nTerm\n:   The meaning",
            ["Note", "Save it.", "Term", "The meaning"],
        ),
        ("markdown", "The con\u00adfig\u200bura&shy;tion is old.", ["The configuration is old."]),
        ("markdown", "Press <kbd>Ctrl</kbd>+<kbd>C</kbd> for __strong text__.", ["Press `Ctrl+C` for strong text."]),
        (
            "markdown",
            "See [[Project Plan]] or {{ page.url }} :tada:",
            ["See `Project Plan` or `{{ page.url }}` `:tada:`"],
        ),
        ("mdx", "import Tabs from './tabs';\nexport const a = {\n  b: 'some text',\n};\n\nDone.", ["Done."]),
        (
            "mdx",
            '<Tabs>\n  <Tab label="The one" a={b > 1}>\n\n    Save {name} now.\n\n  </Tab>\n</Tabs>',
            ["Save `{name}` now."],
        ),
        (
            "mail",
            "From: a@example.com\nSubject: Re: The plan\nContent-Type: text/plain;\n charset=utf-8\n"
            "Organization: The company\n\n> Save\n> it.\n",
            ["The plan", "Save it."],
        ),
        (
            "git-commit",
            "Fix it\n\n    make all\n\nFixes: #12\n# Enter the message.\ndiff --git a b\n+some text",
            ["Fix it"],
        ),
        (None, "---\ntitle: Setup\n---\n\nSetup\n=====\nRead\non.", ["Setup", "Read on."]),
        (None, "> [!NOTE]\n> Keep a\n> copy.\n>> Older\n\nThanks.", ["Keep a copy.", "Older", "Thanks."]),
        (None, "- [ ] Write\n  tests\n1. * [x] Fix it\n# Next\nGo on", ["Write tests", "Fix it", "Next", "Go on"]),
        (None, "Run:\n\n    make all\n    echo done\n\n    An indented\n    note", ["Run:", "An indented note"]),
        (None, "Run:\n\n    $ rm -rf build ...\n\n    class Foo:\n\n    Select name from users\n", ["Run:"]),
        (None, "- One\n    - two items\n\n      more text\n\n          make all", ["One", "two items", "more text"]),
        (None, "Setup\n~~~~~\nRun:\n~~~\ncode\n~~~\nDone", ["Setup", "Run:", "Done"]),
        (None, "Subject: Re: plan\nContent-Type: text/plain; charset=utf-8\n\nDone.", ["plan", "Done."]),
        (None, ".. note:: Run it::\n\n.. code:: python\n\n   import os", ["Run it"]),
        (None, "size | The size\ncolor | The color", ["size", "The size", "color", "The color"]),
        (None, 'import the file from "disk"', ['import the file from "disk"']),
        ("markdown", "[^1]: A note.\n[one]: a.md\n[two]: b.md 'The title'", ["A note."]),
        (None, "    a lone line", ["a lone line"]),
        (None, '<p align="center">\n<img alt="A logo">\n</p>\n', []),
        (None, "````\n```\ncode\n````\nAfter", ["After"]),
    ],
)
def test_walk_yields_only_rewritable_prose_and_agrees_with_hover(language, source, expected):
    for variant in iterate_encodings(source):
        paragraphs = ProseParser(language or MixedText()).iterate_paragraphs(variant)
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        assert [sentence.text for sentence in sentences] == expected
        for sentence in sentences:
            assert ProseParser(language or MixedText()).find_sentence_at(variant, sentence.offsets[0]) == sentence


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("> Read the\n> guide. Save it.\n", "> 案内其読。之保存。\n"),
        ("Read [the guide](a.md 'The title') now.", "今[案内其](a.md 'The title')読。"),
        ("**Read the guide. Save it.** Read it.", "**案内其読。之保存。** 之読。"),
        ("Read **it. Save** it.", "**之読。之保存**。"),
        ("Read _the guide_ now.", "今*案内其*読。"),
        ("Read **`a`** now.", "今 **`a`** 読。"),
        ("Read [the guide] now.\n\n[The Guide]: a.md", "今[案内其][the guide]読。\n\n[The Guide]: a.md"),
        (
            "- [the guide][]\n- Read [`a`].\n\n[the guide]: a\n[`a`]: b",
            "- [案内其][the guide]\n- [`a`]読。\n\n[the guide]: a\n[`a`]: b",
        ),
        ("Read it[^1] now.", "今之[^1]読。"),
        ("Read <a href=a>the guide</a> &mdash; ![[a b.png]].", "![[a b.png]]&mdash;<a href=a>案内其</a>読。"),
        ('<img src="a.png" width=60> Save it', '<img src="a.png" width=60> 之保存'),
        ("Read https://a.example/b now.", "今 https://a.example/b 読。"),
        ("Read $x$ now.", "今 $x$ 読。"),
        ('Read {{< ref "a/b.md" >}} now.', '今{{< ref "a/b.md" >}}読。'),
        ("> Read the  \n> guide.", "> 案内其  \n> 読。"),
        ("## Save it. ##\n\nSave it\n---\n", '## <a id="save-it"></a>之保存 ##\n\n<a id="save-it-1"></a>之保存\n---\n'),
        ("## Save it {#a}", "## 之保存 {#a}"),
        ("# Save - it\n[it](#save-it)", '# <a id="save---it"></a><a id="save-it"></a>之-保存\n[之](#save-it)'),
        ('!!! note "Save it."', '!!! note "之保存"'),
        ("[![the guide](a.svg)](b)\n[![Save it](c.svg)](d)", "[![the guide](a.svg)](b)\n[![Save it](c.svg)](d)"),
        (f"Read ![the guide](data:{'A' * 9000}) now.", f"今![案内其](data:{'A' * 9000})読。"),
    ],
    ids=lambda text: text[:40],
)
def test_markdown_replacement_restores_markup(source, expected):
    for variant, expected_variant in zip(iterate_encodings(source), iterate_encodings(expected), strict=True):
        result = rewrite("markdown", variant, translate_backward)
        assert (result.text, result.unsafe_sentences) == (expected_variant, [])


@pytest.mark.parametrize(
    ("source", "japanese", "expected"),
    [
        ("Save it.", "a < b -> c", "a < b -> c"),
        ("Save it.", "*訳* <b>", r"\*訳\* &lt;b&gt;"),
        ("Save it.", "1. 訳", r"1\. 訳"),
        ("Save it.", "&lt;訳", "&amp;lt;訳"),
        ("| `a` |\n|--|\n| Save it |", "訳|文", "| `a` |\n|--|\n| 訳\\|文 |"),
        ("<p>Save it</p>", "<b>訳", "<p>&lt;b&gt;訳</p>"),
        ("Read [the guide](a) and **`b`**.", "訳", "訳（[the guide](a)）（`b`）"),
        ("Save it.", " ", "Save it."),
    ],
)
def test_translation_stays_text_and_loses_no_link_or_code(source, japanese, expected):
    assert rewrite("markdown", source, lambda _: AlignedTranslation(japanese)).text == expected


def test_bilingual_mode_keeps_the_english_and_its_anchor():
    result = rewrite("markdown", "# Save it\n\nRead [it](a). Save it.\n", translate_backward, bilingual=True)
    assert result.text == '# <a id="save-it"></a>Save it 之保存\n\nRead [it](a). Save it. 之読。之保存。\n'


def test_mail_subject_loses_its_full_stop():
    assert rewrite("mail", "Subject: Save it.\n\nSave it.", translate_backward).text == "Subject: 之保存\n\n之保存。"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("```python\nx = 1  # Keep the §old\n       # key.\n```", "Keep the old key."),
        ("> ```js\n> /** Returns {@code a} §now. */\n> ```", "Returns `a` now."),
        ("1. Run:\n\n   ~~~sh\n   # Keep the §key.\n   ls\n   ~~~", "Keep the key."),
        ("```python\n§value = 1  # Keep it.\n```", None),
        ("```\n# Keep the §key.\n```", None),
    ],
)
def test_comment_in_fenced_code_is_hover_only(source, expected):
    for variant in iterate_encodings(source):
        offset = variant.index("§")
        text = variant.replace("§", "")
        parser = ProseParser("markdown")
        sentence = parser.find_sentence_at(text, offset)
        assert (sentence and sentence.text) == expected
        assert not parser.is_prose(text, offset)
        assert not parser.get_format().is_rewritable(text, offset)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("", "Save it now. "),
        ("", "- Save it now.\n"),
        ("`a` | `b`\n--|--\n", "`c` | Save it now.\n"),
        ("", "Save it now.\n\n"),
    ],
)
def test_long_block_is_walked_whole_in_linear_time(header, unit):
    seconds = []
    for count in (200, 1200):
        source = header + unit * count
        start_time = time.process_time()
        assert rewrite("markdown", source, translate_backward).text.count("今之保存。") == count
        seconds.append(time.process_time() - start_time)
    assert seconds[1] < 18 * seconds[0]
    assert rewrite("markdown", header + unit * 3, align_identically).text == header + unit * 3
