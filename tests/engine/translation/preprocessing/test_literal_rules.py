import unicodedata

import pytest

from seqassist.engine.translation.alignment.word_segmentation import find_word_at
from seqassist.engine.translation.preprocessing.literals import find_literals
from seqassist.engine.translation.preprocessing.masking import assign_placeholders, mask_sentence_pair


def check_literals(text, expected):
    assert [literal.text for literal in find_literals(text)] == expected


@pytest.mark.parametrize(
    "literal",
    [
        "👨\u200d👩\u200d👧",
        "👩🏽\u200d💻",
        "🏳\ufe0f\u200d🌈",
        "❤\ufe0f",
        "🇯🇵",
        "1\ufe0f\u20e3",
        "#\ufe0f\u20e3",
        "©\ufe0f",
        "‼\ufe0f",
        ":tada:",
        ":+1:",
        ":wave::skin-tone-3:",
        "&mdash;",
        "&#169;",
        "&#xA9;",
        "AT&amp;T",
        '{{< relref "guides/getting-started/installation.md" >}}',
        '{% include "partials/a very long file name of the footer.html" with context %}',
        '{{ value | default: "}" | append: " and a long suffix" }}',
        "${OUTPUT_DIRECTORY:-${HOME}/a long default path/with spaces}",
        "{count, plural, one {# file} other {# files}}",
        "<%= link_to 'Home page', root %>",
        "$(git rev-parse HEAD)",
        '<img src="a b.png" width=60>',
        "<input disabled type=text />",
        "<details open>",
        '<Tab title="a > b" style={{ top: 1 }}>',
        ".close()",
        ".Close()",
        "open(path).read().strip()",
        "Ayşe Çağlar",
        unicodedata.normalize("NFD", "José García"),
        "Nguyễn Văn An",
        "Jean-François de la Tour",
        "%s%s%d",
        "%d%%",
        "%dms",
        "%@",
    ],
)
def test_literal_is_not_split(literal):
    for text in (f"See {literal} now.", f"See {literal}.", f"({literal}), too"):
        check_literals(text, [literal])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Meet at 3pm PST on 12/5.", ["午後3時(PST)", "12/5"]),
        ("Meet at 10:30 a.m. ET or 4 P.M. (CET).", ["午前10:30(ET)", "午後4時(CET)"]),
        ("It runs from 9am to 5pm UTC-8.", ["午前9時", "午後5時(UTC-8)"]),
        ("Use 3-4pm JST or 11-1pm Pacific Time.", ["午後3時～4時(JST)", "午前11時～午後1時(Pacific Time)"]),
        ("Try 12am, 12pm, 12:30pm or three pm.", ["午前0時", "正午", "午後0:30", "午後3時"]),
        ("It ends at 02:00 UTC, noon GMT+9 or 9am Asia/Tokyo.", ["02:00(UTC)", "正午(GMT+9)", "午前9時(Asia/Tokyo)"]),
        ("At noon 5 amps flow, at 10:30 GET fails, and `3pm` is code.", ["5", "10:30", "`3pm`"]),
        ("It moved from 3/14 to 21/3, not 2027/1/8 or 1/8/27.", ["3/14", "21/3", "2027/1/8", "1/8/27"]),
        ("Add 1/2 cup for 50/50 odds.", ["1", "2", "50", "50"]),
        ("We need two twenty-core and three sixty-four-bit hosts.", ["20", "64"]),
        ("Go from twenty to five, or between two and thirty.", ["20", "5", "2", "30"]),
        ("I gave twenty to one of them.", ["20"]),
        ("Hundreds of thousands of rows cost tens of billions.", ["数十万", "数百億"]),
        ("It has tens of thousands of the files, or hundreds of millions.", ["数万", "数億"]),
    ],
)
def test_numeric_phrase_is_one_literal(text, expected):
    check_literals(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('The error was "connection refused".', ["connection refused"]),
        ("It fails with “No space left on device” or “Disk full”.", ["No space left on device", "Disk full"]),
        ("You get a 'can't open file' warning.", ["can't open file"]),
        ('I keep getting "Permission denied".', ["Permission denied"]),
        ('She said "see you later" and got "a good deal".', []),
        ('For this error, see "Managing your keys".', []),
        ("Ask Zoë on Monday about the café of King Béla.", ["Zoë", "Béla"]),
        ("Use `{{` to open and `}}` to close.", ["`{{`", "`}}`"]),
        ("Write <your name> here: a note: R&D; done.", []),
    ],
)
def test_context_decides_what_is_copied(text, expected):
    check_literals(text, expected)


def test_names_and_emoji_are_not_code():
    assert [literal.text for literal in find_literals("José ran .close() 1\ufe0f\u20e3") if literal.is_code] == [
        ".close()"
    ]


def test_decomposed_word_is_one_word():
    assert find_word_at("a re\u0301sume\u0301 here", 3) == (2, 10)


def test_equal_specifiers_share_a_placeholder_only_in_a_given_pair():
    english = "Remove %s from %s, and `x` from `x`."
    source, _ = mask_sentence_pair(english, "%sから%sを、`x`から`x`を削除します。")
    assert len(assign_placeholders(find_literals(english))) == 3
    assert len(assign_placeholders(source.literals)) == 2


@pytest.mark.parametrize(
    ("english", "expected"),
    [
        ("The meeting is at 3pm PST on 12/5.", "12/5 午後3時(PST)です"),
        ("We are open from 9am to 5pm UTC-8.", "午前9時から午後5時(UTC-8)まで"),
        ("Let's meet at 10:30 a.m. ET.", "午前10:30(ET)に"),
        ("The report is due on 12/5.", "12/5です"),
        ("Reduce the retries from twenty to five.", "20から5に"),
        ("We need two twenty-core machines.", "20コア"),
        ("There are hundreds of thousands of files.", "数十万"),
        ("The job runs every half an hour.", "30分"),
        ('The error was "connection refused".', "connection refused"),
        ("Please send the report to Ayşe Çağlar.", "Ayşe Çağlarに"),
        ("Thanks for the photo of your family 👨\u200d👩\u200d👧!", "👨\u200d👩\u200d👧"),
    ],
)
def test_translation_contains_literal(translator, english, expected):
    assert expected in translator.translate_sentence(english).translation
