"""The details of PO files, TMX files and encodings."""

import gzip

import pytest

from seqassist.engine import SeqassistError
from seqassist.engine.corpora.document_reader import read_documents
from seqassist.engine.corpora.pair_reader import read_pairs

PAIR = ("Show it.", "表示します。")  # In Shift_JIS, the second byte of 表 is that of a backslash.


def format_po(entries, language="ja", charset="UTF-8"):
    """Return a PO file with `entries`, whose header declares `language` and `charset`."""
    language_line = "" if language is None else f'"Language: {language}\\n"\n'
    return f'msgid ""\nmsgstr ""\n{language_line}"Content-Type: text/plain; charset={charset}\\n"\n\n{entries}\n'


def format_entry(english, japanese):
    """Return a PO entry that translates `english` as `japanese`."""
    return f'msgid "{english}"\nmsgstr "{japanese}"\n\n'


def format_tmx(english, japanese, encoding="UTF-8"):
    """Return a TMX file that declares `encoding` and has one unit of `english` and `japanese`."""
    variants = f'<tuv xml:lang="en"><seg>{english}</seg></tuv><tuv xml:lang="ja"><seg>{japanese}</seg></tuv>'
    return f'<?xml version="1.0" encoding="{encoding}"?><tmx><body><tu>{variants}</tu></body></tmx>'


@pytest.fixture
def parse_pairs(tmp_path):
    """A function that writes `text` in `file_encoding`, and reads its pairs with the `encoding` option."""

    def parse_pairs(name, text, file_encoding="utf-8", encoding=None):
        (tmp_path / name).write_bytes(text.encode(file_encoding))
        return list(read_pairs(tmp_path / name, encoding))

    return parse_pairs


@pytest.mark.parametrize(
    ("language", "translation", "is_read"),
    [
        *[(language, "表示します。", True) for language in ("ja", "ja_JP.UTF-8", "JA-jp", "jp", "jpn", "", None)],
        ("ja", "表示", True),
        ("jam", "Shuo it.", False),
        ("zh_CN", "显示它。", False),
        *[(language, text, False) for language in ("", None) for text in ("Öffnen", "显示它。", "표시")],
    ],
)
def test_only_a_japanese_catalogue_is_read(parse_pairs, language, translation, is_read):
    pairs = parse_pairs("a.po", format_po(format_entry("Show it.", translation), language))
    assert pairs == [("Show it.", translation)] * is_read


@pytest.mark.parametrize(
    ("singular", "plural", "translations", "expected"),
    [
        ("One file", "%d files", ["%d 個のファイル"], ["%d files"]),
        ("{n} file", "{n} files", ["{n} 個のファイル"], ["{n} files"]),
        ("One file", "%d files", ["1 個のファイル"], ["One file"]),
        ("This file", "These files", ["これらのファイル"], ["These files"]),
        ("One file", "%d files", ["1 個のファイル", "%d 個のファイル"], ["One file", "%d files"]),
    ],
)
def test_plural_entry_yields_the_matching_english(parse_pairs, singular, plural, translations, expected):
    forms = "".join(f'msgstr[{index}] "{text}"\n' for index, text in enumerate(translations))
    pairs = parse_pairs("a.po", format_po(f'msgid "{singular}"\nmsgid_plural "{plural}"\n{forms}'))
    assert pairs == list(zip(expected, translations, strict=True))


def test_translator_credits_are_skipped(parse_pairs):
    entries = format_entry("translator-credits", "山田 <yamada@example.com>") + format_entry(*PAIR)
    entries += 'msgctxt "NAME OF TRANSLATORS"\n' + format_entry("Your names", "山田")
    assert parse_pairs("a.po", format_po(entries)) == [PAIR]


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ("Deleted <ph>%d</ph> files in <ph>{1}</ph>.", "Deleted %d files in {1}."),
        ("Open the<ph>&lt;br/></ph>file", "Open the file"),
        ('Open the<ph type="lb"/>file', "Open the file"),
        ('Open <bpt i="1">{\\b </bpt>it<ept i="1">}</ept>.', "Open it."),
        ('Deleted <ph x="1"/> files.', None),
        ('Click <hi><ph>&lt;img src="a.png"/></ph></hi>.', None),
    ],
)
def test_tmx_placeholder_is_converted_or_its_unit_is_skipped(parse_pairs, segment, expected):
    assert parse_pairs("a.tmx", format_tmx(segment, "はい")) == ([(expected, "はい")] if expected else [])


@pytest.mark.parametrize("charset", ["EUC-JP", "Shift_JIS"])
def test_po_header_selects_the_charset(tmp_path, charset):
    (tmp_path / "a.po.gz").write_bytes(gzip.compress(format_po(format_entry(*PAIR), charset=charset).encode(charset)))
    assert list(read_pairs(tmp_path / "a.po.gz")) == [PAIR]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        *[("a.csv", ",".join(PAIR) + "\r\n", encoding) for encoding in ("cp932", "utf-16", "utf-16-le", "utf-16-be")],
        ("a.tsv", "\ufeff" + "\t".join(PAIR), "utf-16-le"),
        ("a.po", format_po(format_entry(*PAIR), charset="CHARSET"), "cp932"),
        ("a.po", format_po(format_entry(*PAIR), charset="ISO-8859-1"), "utf-8"),
        ("a.po", format_po(format_entry(*PAIR)), "utf-16"),
        *[("a.tmx", format_tmx(*PAIR, declared), "cp932") for declared in ("Shift_JIS", "x-sjis", "UTF-8")],
    ],
)
def test_pairs_in_another_encoding_require_the_encoding_option(parse_pairs, name, text, encoding):
    with pytest.raises(SeqassistError, match="--encoding"):
        parse_pairs(name, text, file_encoding=encoding)
    assert parse_pairs(name, text, file_encoding=encoding, encoding=encoding) == [PAIR]


@pytest.mark.parametrize("encoding", ["cp932", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(("name", "text"), [("a.md", "A 表"), ("a.jsonl", '{"text": "A 表"}\n')])
def test_document_in_another_encoding_requires_the_encoding_option(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    with pytest.raises(SeqassistError, match="--encoding"):
        list(read_documents(tmp_path / name))
    assert list(read_documents(tmp_path / name, encoding)) == ["A 表"]


def test_english_may_quote_japanese(parse_pairs):
    assert parse_pairs("a.tsv", "Say ありがとう.\t感謝を言う\n") == [("Say ありがとう.", "感謝を言う")]
