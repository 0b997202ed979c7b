"""Reads and validates sentence pairs from tables, translation memories and gettext catalogues."""

import re
from collections.abc import Iterator
from pathlib import Path

from seqassist.engine.corpora.file_access import get_file_suffix
from seqassist.engine.corpora.po_reader import read_po
from seqassist.engine.corpora.records import SentencePair
from seqassist.engine.corpora.table_reader import has_japanese, read_table
from seqassist.engine.corpora.tmx_reader import read_tmx
from seqassist.engine.errors import SeqassistError

PAIR_SUFFIXES = (".tsv", ".csv", ".tmx", ".po")

_READER_BY_SUFFIX = {".tmx": read_tmx, ".po": read_po}
_TAB_OR_NEWLINE_PATTERN = re.compile(r"\s*[\t\r\n]\s*")
_HIRAGANA_PATTERN = re.compile("[ぁ-ゖ]")
_JAPANESE_LETTER_PATTERN = re.compile("[ぁ-ゖァ-ヺ\u3400-\u9fff\uff66-\uff9d]")


def _is_swapped(english: str, japanese: str) -> bool:
    """Return whether the `english` and `japanese` columns appear to be in the opposite order.

    English may quote a Japanese word, but its translation then has at least as many Japanese letters.
    """
    if english.isascii():
        return False
    if japanese.isascii():
        return has_japanese(english)
    letter_count = len(_JAPANESE_LETTER_PATTERN.findall(japanese))
    has_more_letters = len(_JAPANESE_LETTER_PATTERN.findall(english)) > letter_count
    has_more_hiragana = len(_HIRAGANA_PATTERN.findall(english)) > len(_HIRAGANA_PATTERN.findall(japanese))
    return has_more_letters and (not letter_count or (has_more_hiragana and 2 * letter_count < len(japanese)))


def read_pairs(path: Path, encoding: str | None = None) -> Iterator[SentencePair]:
    """Yield the English and Japanese of each translated entry at `path`.

    Without `encoding`, the file is UTF-8 unless it declares otherwise. Entries in other languages are skipped.
    """
    has_translation = False
    has_english_text = False
    has_japanese_text = False
    read_raw_pairs = _READER_BY_SUFFIX.get(get_file_suffix(path), read_table)
    for location, english, japanese in read_raw_pairs(path, encoding):
        english = english.strip()
        japanese = japanese.strip()
        if not (english and japanese):
            continue
        if _is_swapped(english, japanese):
            raise SeqassistError(
                f"{location}: the columns are swapped: expected English, then Japanese, or the order in the header"
            )
        has_translation = has_translation or english != japanese
        has_english_text = has_english_text or any(map(str.isalpha, english))
        has_japanese_text = has_japanese_text or has_japanese(japanese)
        yield SentencePair(_join_lines(english), _join_lines(japanese))
    if has_translation and not has_english_text:
        raise SeqassistError(f"{path} has no English text: its English column contains no letters")
    if has_translation and not has_japanese_text:
        raise SeqassistError(f"{path} has no Japanese translation: check its language, and --encoding")


def _join_lines(text: str) -> str:
    return text if text.isprintable() else _TAB_OR_NEWLINE_PATTERN.sub(" ", text)
