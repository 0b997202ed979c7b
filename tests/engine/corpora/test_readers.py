"""Finding and reading documents and sentence pairs."""

import gzip

import pytest

from seqassist.engine import SeqassistError
from seqassist.engine.corpora.document_reader import DOCUMENT_SUFFIXES, read_documents
from seqassist.engine.corpora.file_access import find_files
from seqassist.engine.corpora.pair_reader import PAIR_SUFFIXES, read_pairs

PAIRS = [("Open it.", "開きます。"), ('"No," I said.', "「いいえ」と言いました。")]
TSV = "".join(f"{english}\t{japanese}\n" for english, japanese in PAIRS)


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        "\ufeff" + TSV.replace("\n", "\r\n"),
        TSV.replace("\n", "\t\t\r\t\t\r"),
        "Exported pairs\n\nenglish\tjapanese\n" + TSV,
        "英語\t日本語\n" + TSV,
        "English\t日本語\n" + TSV,
        "English (US)\t日本語訳\n" + TSV,
        "Japanese\tEnglish\n" + "".join(f"{japanese}\t{english}\n" for english, japanese in PAIRS),
        "ja_JP\tnote\ten_US\n" + "".join(f"{japanese}\t\t{english}\n" for english, japanese in PAIRS),
        "source\tEnglish\tJapanese\n" + "".join(f"manual\t{row}\n" for row in TSV.splitlines()),
        '"Open it."\t"開きます。"\n"""No,"" I said."\t「いいえ」と言いました。',
    ],
)
def test_tsv_variants_yield_the_same_pairs(tmp_path, content):
    (tmp_path / "pairs.TSV.gz").write_bytes(gzip.compress(content.encode()))
    assert [pair for file in find_files([tmp_path], PAIR_SUFFIXES) for pair in read_pairs(file)] == PAIRS


CSV = 'Open it.,開きます。\n"""No,"" I said.",「いいえ」と言いました。\n'
TMX = """<?xml version="1.0" encoding="{}"?><tmx><header/><body>
<tu><tuv xml:lang="ja-JP"><seg>開きます。</seg></tuv>
<tuv xml:lang="EN-us"><seg><ph>&lt;b></ph>Open <hi>it</hi>.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Close it.</seg></tuv><tuv xml:lang="fr"><seg>Ferme-le.</seg></tuv></tu>
<tu><tuv lang="en"><seg>"No,"
  I said.</seg></tuv><tuv lang="ja"><seg>「いいえ」と言いました。</seg></tuv></tu></body></tmx>"""
PO = r"""msgid ""
msgstr "Language: ja\n"

msgid "Open it."
msgid_plural "Open them."
msgstr[0] "開きます。"

#, fuzzy
msgid "Guessed"
msgstr "推測"

msgid "Untranslated"
msgstr ""

msgid ""
"\"No,\"\n"
"I said."
msgstr "「いいえ」と言いました。"

#~ msgid "Old"
#~ msgstr "古い"
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV.encode()),
        ("a.CSV", ("\ufeffOur pairs, checked,,\n,,\nEnglish,Japanese\n" + CSV).replace("\n", "\r\n").encode()),
        ("a.csv", 'sep=;\nen;ja\nOpen it.;開きます。;\n"""No,""\nI said."; 「いいえ」と言いました。'.encode()),
        ("a.csv", ("id,英語,日本語,note\n" + "".join(f"7,{row},\n" for row in CSV.splitlines())).encode()),
        ("a.tmx", TMX.format("UTF-8").encode("utf-8-sig")),
        ("a.tmx", TMX.format("UTF-16").encode("utf-16")),
        ("a.po", PO.encode()),
        ("a.po", PO.replace("\n", "\r\n").encode("utf-8-sig")),
    ],
)
def test_each_format_yields_the_same_pairs(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert list(read_pairs(tmp_path / name)) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV + '"Two\nlines",二行\nYes, sure,はい\n', "a.csv, line 5: expected two columns"),
        ("a.csv", CSV + '"Open,開く\nShut,閉じる\n', "a.csv, line 3: a quote"),
        ("a.csv", "Japanese,English\nOpen it.,開きます。\n", "line 2: the columns are swapped"),
        ("a.tsv", TSV + "開けないで。\tDon’t open it.\n", "line 3: the columns are swapped"),
        ("a.tsv", TSV + "「寿司」と言います。\tWe say “寿司”.\n", "line 3: the columns are swapped"),
        ("a.csv", "id,日本語\n1,開く\n", "line 1: the header names no English column"),
        ("a.csv", "1,開く\n2,閉じる\n", "has no English text"),
        ("a.tsv", "Open it.\tÖffne es.\n", "has no Japanese translation"),
        ("a.tsv", '"Open\nit."\t開きます。\n', "line 1: expected two columns"),
        ("a.tsv", TSV + "開きます。\tOpen it.\n", "line 3: the columns are swapped"),
        ("a.tmx", TMX.format("UTF-8").replace("</hi>", ""), "a.tmx is not valid XML.*line 3"),
        ("a.po", PO.replace("#, fuzzy", "fuzzy"), "a.po, line 8"),
    ],
)
def test_malformed_row_error_names_its_location(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(SeqassistError, match=message):
        list(read_pairs(tmp_path / name))


def test_directory_yields_prose_and_comments_except_from_excluded_files(tmp_path):
    files = {
        "a.md": "Prose.",
        "b.py": 'x = "code"  # One,\n# two.\ndef f():\n    """Three."""\n',
        "c.rs": "fn main() {} /* Four. */",
        "data/d.md": "Named.",
        ".gitignore": "data/\n",
        ".git/HEAD": "",
        ".hidden/e.md": "No.",
        "node_modules/f.md": "No.",
        "passwords.txt": "No.",
        "g.yaml": "# No.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def read_texts(*paths):
        return [text for file in find_files(paths, DOCUMENT_SUFFIXES) for text in read_documents(file)]

    assert read_texts(tmp_path, tmp_path / "a.md") == ["Prose.", '# One,\n# two.\n\n"""Three."""', "/* Four. */"]
    assert read_texts(tmp_path / "data") == ["Named."]
    with pytest.raises(SeqassistError, match="credentials"):
        read_texts(tmp_path / "passwords.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TSV.replace("\t", ",").encode(), "line 1: expected two columns"),
        ((TSV + "\nAlone.\n").encode(), "line 4: expected two columns"),
        ("開きます。\tOpen it.\n".encode(), "line 1: the columns are swapped"),
        (TSV.encode("shift_jis"), "not UTF-8"),
    ],
)
def test_invalid_tsv_error_names_its_cause(tmp_path, content, message):
    (tmp_path / "pairs.tsv").write_bytes(content)
    with pytest.raises(SeqassistError, match=message):
        list(read_pairs(tmp_path / "pairs.tsv"))


def test_bom_and_carriage_returns_are_removed_from_documents(tmp_path):
    (tmp_path / "a.md").write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    (tmp_path / "b.jsonl").write_bytes(b'\xef\xbb\xbf{"text": "one\\r\\ntwo"}\r\n\r\n')
    assert [text for name in ("a.md", "b.jsonl") for text in read_documents(tmp_path / name)] == ["one\ntwo"] * 2
