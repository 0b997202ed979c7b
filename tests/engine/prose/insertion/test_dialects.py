"""Tests whole-file translation and insertion for the extension syntax of each format, without a model."""

import re

import pytest

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose import ProseParser
from seqassist.engine.prose.insertion.edits import apply_edits
from seqassist.engine.prose.insertion.planning import SentenceInsertion, plan_insertion
from seqassist.engine.prose.insertion.writer_registry import create_writer
from seqassist.engine.translation import NoticeKind, Translation, translate_document
from seqassist.engine.translation.alignment.word_alignment import Link


def translate_words(sentences, _):
    """Translate each English word to one character, drop `If`, and keep code, tags and URLs."""
    translations = []
    for sentence in sentences:
        result = Translation(sentence, "")
        for word in re.finditer(r"`[^`]+`|<\w+>|www\.\S+|\w+|\S", sentence):
            japanese = {"If": "", ".": "。"}.get(word[0], "語" if word[0].isalpha() else word[0])
            start = len(result.translation)
            result.translation += japanese
            if japanese:
                result.alignment.append(Link(word.span(), (start, len(result.translation)), 1.0))
        translations.append(result)
    return translations


def check(language, source, expected):
    for newline in ("\n", "\r\n"):
        result = translate_document(source.replace("\n", newline), language, translate_words)
        assert (result.text, result.notices) == (expected.replace("\n", newline), [])


@pytest.mark.parametrize("language", ["markdown", "mdx"])
@pytest.mark.parametrize(
    "syntax",
    [
        '<Card\n  title="Get started now"\n  icon={<Star />}\n  onClick={() => go()}\n/>',
        '<Image src="a.png"\n  alt="The big dog"\n/>',
        '{{< figure\n  src="a.png"\n  caption="The big dog"\n>}}',
        "export const A = () => {\n  const b = 1;\n\n  return the value;\n};",
        "{/* This is a comment for authors */}",
        "(getting-started)=",
        '::alert{type="info"}',
        "<<< @/snippets/the file.js",
        '@include "the file.md"',
        "{!the file.md!}",
    ],
)
def test_markdown_extension_syntax_is_unchanged(language, syntax):
    check(language, f"{syntax}\nRead it.\n", f"{syntax}\n語語。\n")


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("markdown", "If <base> is given, read <n> entries.", "「<base>」語語,語<n>語。"),
        ("plaintext", "If <base> is given, read <n> entries.", "「<base>」語語,語<n>語。"),
        ("markdown", "- Read it.\n  If <script> is given, stop.", "- 語語。\n  「<script>」語語,語。"),
        ("markdown", "If <name> is given, stop.", "<name>語語,語。"),
        ("markdown", "Pass <file name> or <input disabled> now.", "語<file name>語<input disabled>語。"),
        ("markdown", "Run <code><b>make</b> all</code> now.", "語<code><b>make</b> all</code>語。"),
        ("markdown", "> [!tip]- Read this\n> Save it.\n", "> [!tip]- 語語\n> 語語。\n"),
        ("markdown", "Save it. ^block-1\n", "語語。 ^block-1\n"),
        ("markdown", "Click :icon[the star]{.red} now.", "語:icon[語語]{.red}語。"),
        ("markdown", "See www.a.example/b now.", "語 www.a.example/b 語。"),
        ("latex", r"Read {\bf the file} now.", r"語{\bf 語語}語。"),
        ("latex", r"Use \tool to run it.", r"語\tool{}語語語。"),
        ("latex", "Read it.\n\\vskip 2em plus 1fil\n", "語語。\n\\vskip 2em plus 1fil\n"),
        ("latex", "\\item[Fast mode] Run it.\n\\item[(iii)] Run it.", "\\item[語語] 語語。\n\\item[(iii)] 語語。"),
        ("latex", "\\begin{lemma}[The main bound]\nRead it.", "\\begin{lemma}[語語語]\n語語。"),
        (
            "latex",
            "Read it\\footnote{It is\nlong. Stop it.} and that\\footnote{Save it.} now.",
            r"語語\footnote{語語語。語語。}語語\footnote{語語。}語。",
        ),
        ("org", "Read it[fn:: It is long.] now.", "語語[fn:: 語語語。]語。"),
        (
            "html",
            "<select><option value=a>The first<option>The second</select><p>Read it.</p>",
            "<select><option value=a>語語<option>The second</select><p>語語。</p>",
        ),
    ],
)
def test_translation_keeps_the_markup(language, source, expected):
    check(language, source, expected)


@pytest.mark.parametrize(
    "metadata",
    [
        "Title: The first post\nSlug: the-first-post\nDate: 2020-01-02 10:20\nSummary: It is\n    very short.",
        "\ufeffAuthor: The team\nBase Header Level: 2",
        "title: The first post",
        "% The user manual\n  for the tool\n% The team\n%",
        "alias:: the other page\ntags:: big dogs",
    ],
)
def test_unfenced_markdown_metadata_is_unchanged(metadata):
    check("markdown", f"{metadata}\n\nRead it.\n", f"{metadata}\n\n語語。\n")


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("markdown", "Note: Read it.\n\nSave it.", "語:語語。\n\n語語。"),
        ("markdown", "Subject: Read it\n\nSave it.", "Subject: 語語\n\n語語。"),
        ("plaintext", "Title: The post\nSlug: the-post\nRead it.", "Title: The post\nSlug: the-post\n語語。"),
        ("plaintext", "Title: Read it.", "語:語語。"),
        (
            "markdown",
            "- Read it.\n  status:: in progress\n- due:: next week",
            "- 語語。\n  status:: in progress\n- due:: next week",
        ),
        ("markdown", "Read it [due:: next week] now.", "語語[due:: next week]語。"),
        ("markdown", "Read the #to-do/home notes. #draft", "語語 #to-do/home 語。 #draft"),
        ("markdown", "Read {user.name} and {count + 1} now.", "語{user.name}語{count + 1}語。"),
        ("markdown", "# Read it {#first}", "# 語語 {#first}"),
        (
            "mail",
            "Subject: Read the\n long report\nTo: a@b.example\n\nSave it.",
            "Subject: 語語語語\nTo: a@b.example\n\n語語。",
        ),
        ("plaintext", "Subject: Read the\n\tlong report\n\nSave it.", "Subject: 語語語語\n\n語語。"),
        (
            "mail",
            "Content-Type: text/plain; charset=UTF-8\n\nSave it.",
            "Content-Type: text/plain; charset=UTF-8\n\n語語。",
        ),
        ("rst", "The term : the type : other\n    Read it.\n", "語語 : the type : other\n    語語。\n"),
        ("rst", "size : int, optional\n    Read it.\n", "size : int, optional\n    語語。\n"),
        ("rst", "Read it : save it.\n", "語語:語語。\n"),
    ],
)
def test_translation_keeps_fields_and_tags(language, source, expected):
    check(language, source, expected)


@pytest.mark.parametrize("language", ["mail", "plaintext", "diff"])
@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ("Content-Transfer-Encoding: Quoted-Printable", "quoted-printable"),
        ("content-transfer-encoding:\n base64", "base64"),
        ('Content-Type: text/plain;\n charset="ISO-8859-1"', "iso-8859-1"),
        ("Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Transfer-Encoding: base64", "base64"),
        (
            "\nRead it.\n\nFrom a Mon Jan  1 00:00:00 2001\nFrom: a\nContent-Type: text/plain; charset=us-ascii",
            "us-ascii",
        ),
    ],
)
def test_encoded_mail_is_rejected(language, headers, cause):
    with pytest.raises(SeqassistError, match=cause):
        translate_document(f"From: a@b.example\n{headers}\n\nSave it.\n", language, translate_words)


def test_encoded_subject_stays_in_english_with_a_notice():
    source = "Subject: =?utf-8?Q?the_big_dog?=\n"
    result = translate_document(source, "mail", translate_words)
    assert (result.text, [notice.kind for notice in result.notices]) == (source, [NoticeKind.UNSAFE])


def test_grid_table_stays_in_english_with_a_notice():
    source = "+-----------+\n| The value |\n+-----------+\n"
    result = translate_document(source, "markdown", translate_words)
    assert (result.text, [notice.kind for notice in result.notices]) == (source, [NoticeKind.UNSAFE])


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("markdown", "Save it. ^block-1\n", "Save it. 訳。 ^block-1\n"),
        ("markdown", "<Card\n  a={b}\n>\n  Save it.\n</Card>\n", "<Card\n  a={b}\n>\n  Save it. 訳。\n</Card>\n"),
        ("latex", r"See Fig.~\ref{a} and Eq.~(\ref{b}) now.", r"See Fig.~\ref{a} and Eq.~(\ref{b}) now. 訳。"),
    ],
)
def test_insertion_follows_whole_sentences(language, source, expected):
    parser = ProseParser(language)
    insertions = [SentenceInsertion(item, "訳。") for items in parser.iterate_paragraphs(source) for item in items]
    assert apply_edits(source, 0, len(source), plan_insertion(parser, source, insertions)) == expected


def test_minified_html_is_verified_one_paragraph_at_a_time():
    source = "<li>Read <b>it</b>.</li>" * 100
    start = source.index("Read", 1000)
    end = source.index("</li>", start)
    scan = create_writer(source, ProseParser("html").get_format(), start, end).find_scan_range(start, end)
    assert source[scan.start : scan.end] == "Read <b>it</b>.</li"
