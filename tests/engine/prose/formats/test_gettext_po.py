"""Tests gettext catalogs, with msgfmt as the reference parser."""

import subprocess

import polib
import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_translation,
    translate_document,
    translate_words,
)

from seqassist.engine.errors import SeqassistError
from seqassist.engine.prose import AlignedTranslation

HEADER = r"""msgid ""
msgstr ""
"Language: ja\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=1; plural=0;\n"

"""
CATALOG = (
    HEADER
    + r"""#: main.c:50
msgid "Save the file?"
msgstr ""

#, c-format
msgctxt "status"
msgid "\nCopied %d files to \"%s\".\n"
msgstr ""

#, python-format
msgid "One key"
msgid_plural "%(count)d keys"
msgstr[0] ""
msgstr[1] ""

#, python-brace-format
msgid ""
"The key {name} is "
"old. Drop it.\n"
"Then wait."
msgstr ""

msgid "Open it"
msgstr "開く"

#~ msgid "Old text"
#~ msgstr ""
"""
)


def compile_catalog(source):
    """Return the keys of the catalog `source`, which msgfmt must accept with its fuzzy entries."""
    command = ["msgfmt", "--check", "--use-fuzzy", "--output-file=-", "-"]
    result = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode() + source
    return [entry.msgid for entry in polib.pofile(source)]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Save", "Save the file?"),
        ("Copied", 'Copied %d files to "%s".'),
        ("One", "One key"),
        ("old", "The key {name} is old."),
        ("Open", "Open it"),
        ("main", None),
        ("status", None),
        ("Language", None),
    ],
)
def test_hover(word, expected):
    check_hover("po", CATALOG.replace(word, f"§{word}", 1), expected)


def test_takes_no_ghost_text():
    check_ghost_text("po", 'msgid "Save✗"\nmsgstr "✗"\n')


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('#: a.c:1\nmsgid "Go on."\nmsgstr ""\n', '#: a.c:1\n#, fuzzy\nmsgid "Go on."\nmsgstr "訳訳。"\n'),
        (
            '#, c-format\nmsgctxt "a"\nmsgid "\\nGo %s\\n"\nmsgstr ""\n',
            '#, fuzzy, c-format\nmsgctxt "a"\nmsgid "\\nGo %s\\n"\nmsgstr "\\n訳%s\\n"\n',
        ),
        (
            'msgctxt "a"\nmsgid "A key"\nmsgid_plural "%d keys"\nmsgstr[0] ""\nmsgstr[1] ""\n',
            '#, fuzzy\nmsgctxt "a"\nmsgid "A key"\nmsgid_plural "%d keys"\nmsgstr[0] "%d訳"\n',
        ),
        (
            '#, fuzzy\nmsgid ""\n"Go "\n"on. Stop."\nmsgstr ""',
            '#, fuzzy\nmsgid ""\n"Go "\n"on. Stop."\nmsgstr "訳訳。訳。"',
        ),
        ('msgid "Go"\nmsgstr ""\n"行く"\n', 'msgid "Go"\nmsgstr ""\n"行く"\n'),
    ],
)
def test_fills_only_empty_translations(entry, expected):
    check_translation("po", HEADER + entry, HEADER + expected)


@pytest.mark.parametrize(
    ("flag", "message", "translation", "expected"),
    [
        ("c-format", "Copied %d files from %s", "%sから%d個", "%2$sから%1$d個"),
        ("c-format", "Remove %s from %s", "%2$sから%1$s", "%2$sから%1$s"),
        ("c-format", "Used 90%% of %s", "%sの90%", "%sの90%%"),
        ("c-format", "Copied %d files", "コピー", ""),
        ("c-format", "Copied the files", "%s個", ""),
        ("python-format", "Copied %d files from %s", "%sから%d個", ""),
        ("python-format", "Copy %(a)s to %(b)s", "%(b)sへ%(a)s", "%(b)sへ%(a)s"),
        ("python-brace-format", "Copy {a} now", "{a}を{", "{a}を{{"),
        ("sh-format", "Copy $name now", "$nameと$other", ""),
    ],
)
def test_format_directives_match_or_the_entry_stays_empty(flag, message, translation, expected):
    source = f'{HEADER}#, {flag}\nmsgid "{message}"\nmsgstr ""\n'
    document = translate_document("po", source, lambda _: AlignedTranslation(translation))
    assert compile_catalog(document.text) == [message]
    assert polib.pofile(document.text)[0].msgstr == expected
    assert bool(document.unsafe_sentences) == (not expected)


def test_identity_translation_copies_each_message():
    entries = polib.pofile(translate_document("po", CATALOG).text).fuzzy_entries()
    assert [entry.msgstr or entry.msgstr_plural[0] for entry in entries] == [
        entry.msgid_plural or entry.msgid for entry in polib.pofile(CATALOG).untranslated_entries()
    ]


def test_adversarial_translation_is_accepted_by_msgfmt():
    check_adversarial_translations("po", CATALOG, compile_catalog)


def test_other_charset_is_refused():
    with pytest.raises(SeqassistError, match="charset=ISO-8859-1"):
        translate_document("po", CATALOG.replace("UTF-8", "ISO-8859-1"), translate_words)
