import pytest

from seqassist.engine.translation.alignment.word_alignment import Link
from seqassist.engine.translation.postprocessing.argument_numbering import number_reordered_arguments
from seqassist.engine.translation.preprocessing.literals import find_literals
from seqassist.engine.translation.result import Translation


def build_translation(english, literal_order):
    """Return a translation that consists of the literals of `english` at the indices `literal_order`."""
    literals = find_literals(english)
    result = Translation(english)
    for literal in (literals[index] for index in literal_order):
        start = len(result.translation)
        result.alignment.append(Link((literal.start, literal.end), (start, start + len(literal.text)), 1.0))
        result.translation += f"{literal.text}、"
    return result


@pytest.mark.parametrize(
    ("english", "literal_order", "expected"),
    [
        ("Copied %d files from %s.", [1, 0], "%2$s、%1$d、"),
        ("Copied %d files from %s.", [0, 1], "%d、%s、"),
        ("Move %s from %s to %s.", [0, 2, 1], "%1$s、%3$s、%2$s、"),
        ("Open %s.", [0, 0], "%1$s、%1$s、"),
        ("Pad %-*.2f after %d%% of %s=%s", [2, 1, 0], "%4$s=%5$s、%3$d%%、%2$-*1$.2f、"),
        ("Waited %dms for %s.", [1, 0], "%2$s、%1$dms、"),
        ("Cannot read %q in %5d: %w", [1, 0, 2], "%5[2]d、%[1]q、%[3]w、"),
        ("Deleted {} of {:>5} rows in {name}.", [2, 1, 0], "{name}、{1:>5}、{0}、"),
        ("Move %(file)s to %(path)s, or %1$s to %2$s.", [1, 0, 3, 2], "%(path)s、%(file)s、%2$s、%1$s、"),
        ("Use `%s` in `%d`.", [1, 0], "`%d`、`%s`、"),
        ("Put %d after %Y.", [1, 0], "%Y、%d、"),
    ],
)
def test_specifiers_are_numbered_only_if_reordered(english, literal_order, expected):
    (result,) = number_reordered_arguments([build_translation(english, literal_order)])
    assert result.translation == expected
    assert [result.translation[slice(*link.target)] for link in result.alignment] == expected.split("、")[:-1]


def test_numbers_continue_across_parts_that_were_numbered_separately():
    last_part = number_reordered_arguments([build_translation("Copied %d files from %s.", [1, 0])])[0]
    parts = number_reordered_arguments([build_translation("Hello %s.", [0]), Translation("%u", "%u"), last_part])
    assert [part.translation for part in parts] == ["%1$s、", "%2$u", "%4$s、%3$d、"]


@pytest.mark.parametrize("method_name", ["translate", "translate_sentence"])
def test_alignment_follows_the_numbered_text(translator, method_name):
    result = getattr(translator, method_name)("Remove %s from %s?")
    aligned_texts = [
        [result.translation[slice(*span)] for span in result.partners(word)] for word in [(7, 9), (15, 17), (0, 6)]
    ]
    assert result.translation.startswith("%2$sから%1$sを")
    assert "%1$s" in aligned_texts[0] and "%2$s" in aligned_texts[1] and "削除" in aligned_texts[2]
    assert [result.translation[slice(*span)] for span in result.code] == ["%2$s", "%1$s"]


def test_each_paragraph_is_one_format_string(translator):
    first, second = translator.translate("Opened %s. Remove %s from %s?\n\nOpened %s.").translation.split("\n\n")
    assert "%1$s" in first and "%3$sから%2$s" in first
    assert "%s" in second
