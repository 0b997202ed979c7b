import random
import re

import pytest
from markdown_it import MarkdownIt


@pytest.mark.parametrize(
    ("english", "expected_regex"),
    [
        ("Read the [guide](#getting-started) first.", r"\[ガイド\]\(#getting-started\)"),
        ("Read the [guide][user-guide] first.", r"\[ガイド\]\[user-guide\]"),
        ("I am a **student**.", r"\*\*学生\*\*"),
        ("I am a **[student](a.md)**.", r" \*\*\[学生\]\(a\.md\)\*\* "),
        ("It is _not_ safe.", r"安全.*\*.*ません\*"),
        ("Call `_a` and `b_` in a/_c_/d.py.", r"^(?=.*`_a`)(?=.*`b_`)(?=.*a/_c_/d\.py)"),
        ("Install [NASM][] first.[^note]", r"\[NASM\]\[\].*\[\^note\]"),
        ("Print `[a](b)` and `*c*`.", r"`\[a\]\(b\)`.*`\*c\*`"),
    ],
)
def test_delimiters_enclose_the_translation_of_their_content(translator, english, expected_regex):
    assert re.search(expected_regex, translator.translate(english).translation)


def test_alignment_offsets_include_delimiters(translator):
    result = translator.translate("**I** am a [student](a.md).")
    assert [result.translation[slice(*span)] for span in result.partners((12, 19))] == ["学生"]


def test_every_link_renders_and_no_asterisk_remains(translator):
    rng = random.Random(0)
    render = MarkdownIt().render
    phrases = ["the file", "is not saved", "when you press", "`x`", "12 times", "Zyxqu", "a new guide", "and"]
    templates = ["{}", "{}", "[{}](#part-{})", "**{}**", "*{}*", "**[{}](a/{}.md)**", "[*{}*](b{})"]
    texts = [
        " ".join(rng.choice(templates).format(rng.choice(phrases), index) for index in range(rng.randint(1, 6))) + "."
        for _ in range(150)
    ]
    for result in translator.translate_all(texts):
        english = render(result.source)
        japanese = render(result.translation)
        assert sorted(re.findall('href="[^"]*"', japanese)) == sorted(re.findall('href="[^"]*"', english)), result
        assert "*" not in japanese, result.translation
