"""Tests insertion with random selections and syntax-heavy translations, verified with independent parsers."""

import ast
import random
import re
import time
import warnings
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from seqassist.engine.prose import ProseParser, find_selected_sentences
from seqassist.engine.prose.insertion.edits import Refusal, apply_edits
from seqassist.engine.prose.insertion.planning import SentenceInsertion, plan_insertion

FRAGMENTS = ["訳", "文。", " ", "\n", "`a`", *"\\\"'`*_|#<>&[]{}%$-", *'""" */ --> <b> \\u &lt; ](a) ~~ <!--'.split()]
PYTHON = '''"""Read the file. Keep it."""
def f(a):
    r\'\'\'Return the name\'\'\'
    b = "The file is missing" + 'It is old'  # This is a note
    return b"Some raw bytes", f"The {a} is here"
'''
MARKDOWN = """# The title {#id}

Read **the guide.** See [the site](a) and `some code`.\\
Use \\<b\\> or &lt;i&gt; with a ` sign.

| The name | The meaning |
|---|---|
| One \\| two | A car |

> - An item ##

<p>Some text</p>

```sh
run the tool
```

[a]: b "The title"
"""


def parse_python(source):
    """Return the AST of `source` without the inserted text in its strings."""
    with warnings.catch_warnings(action="ignore"):
        return [type(node.value if isinstance(node, ast.Constant) else node) for node in ast.walk(ast.parse(source))]


def parse_markdown(source):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    return re.findall(r"<pre>.*?</pre>|<(?!/?code>)[^>]*>|<code>some code</code>", html, re.S)


def parse_xml(source):
    return ElementTree.canonicalize(source)


def plan_selection(parser, source, start, end, create_japanese):
    sentences = find_selected_sentences(parser, source, start, end, lambda: None)
    insertions = [SentenceInsertion(sentence, create_japanese()) for sentence in sentences]
    return plan_insertion(parser, source, insertions) if insertions else Refusal.NOT_PROSE


@pytest.mark.parametrize(
    ("language", "source", "parse"),
    [
        ("python", PYTHON, parse_python),
        ("markdown", MARKDOWN, parse_markdown),
        ("xml", "<a><!-- This is a note--><b c='Some text'/>\n<!-- Keep it.\nIt is old. --></a>", parse_xml),
    ],
    ids=["python", "markdown", "xml"],
)
def test_insertion_preserves_structure_or_is_refused(language, source, parse):
    rng = random.Random(0)
    parser = ProseParser(language)
    inserted_count = 0
    for _ in range(400):
        start = rng.randrange(len(source))
        end = min(len(source), start + rng.choice([0, 4, 12, 40, 400]))
        edits = plan_selection(parser, source, start, end, lambda: "訳" + "".join(rng.choices(FRAGMENTS, k=3)))
        if not isinstance(edits, Refusal):
            inserted_count += 1
            assert parse(apply_edits(source, 0, len(source), edits)) == parse(source), edits
    assert inserted_count > 100


def test_every_selection_of_json_is_refused():
    source = '{"The key": ["A car", 1]}'
    parser = ProseParser("json")
    for end in range(len(source) + 1):
        for start in range(end):
            assert plan_selection(parser, source, start, end, lambda: "訳") == Refusal.NOT_PROSE


@pytest.mark.parametrize("japanese", ["訳 */", "訳\\", "訳??/", "訳 \\user"])
def test_comment_closer_or_new_backslash_is_unsafe(japanese):
    assert plan_selection(ProseParser("c"), "// Open it.\nint a;\n", 4, 4, lambda: japanese) == Refusal.UNSAFE


def test_text_after_the_php_closing_tag_is_unsafe():
    assert plan_selection(ProseParser("php"), "<?php // Open it ?>\n", 10, 10, lambda: "訳") == Refusal.UNSAFE


@pytest.mark.parametrize(
    ("language", "unit"),
    [("python", "def f():\n    pass\n# Open it.\n"), ("markdown", "Open it.\n\n"), ("latex", "Open it.\n\n")],
)
def test_insertion_into_a_large_document_parses_a_bounded_region(language, unit):
    source = unit * 300_000
    offset = source.rindex("Open")
    start_time = time.process_time()
    [edit] = plan_selection(ProseParser(language), source, offset, offset, lambda: "開く。")
    assert edit.offset == offset + len("Open it.")
    assert time.process_time() - start_time < 2
