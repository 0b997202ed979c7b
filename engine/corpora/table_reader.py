"""Reads sentence pairs from CSV and TSV files, including the variants that spreadsheets export."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from seqassist.engine.corpora.file_access import get_file_suffix, read_lines
from seqassist.engine.corpora.records import RawPair, SentencePair
from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.unicode import JAPANESE_CHARACTERS

MAX_TITLE_ROWS = 5  # Rows that may precede the header or the first pair.
CSV_DELIMITERS = ",;\t|"
DELIMITER_SAMPLE_LINES = 50
DELIMITER_SAMPLE_LINE_CHARACTERS = 1000

_JAPANESE_PATTERN = re.compile(f"[{JAPANESE_CHARACTERS}]")
_LATIN_PATTERN = re.compile("[A-Za-z]")
_QUOTED_CELL_PATTERN = re.compile('"(?:[^"]|"")*"')
# A language name takes precedence over a role name, because a column named "source" may hold a pair's origin.
_ENGLISH_COLUMN_NAMES = (r"english|eng?(?:[-_]\w\w)?|英[語文]|英語?訳", "source|原文")
_JAPANESE_COLUMN_NAMES = (r"japanese|j(?:a|pn?)(?:[-_]jp)?|日本語[文訳]?|和[文訳]", "target|訳文")
_IDENTIFIER_COLUMN_NAMES = ("id|key|index|#|番号",)
_COLUMN_NAME_SUFFIX = r"(?:[ _](?:text|sentence|translation))?(?: ?[(（][^()（）]*[)）])?"


class _Row(NamedTuple):
    """The cells of one row, and the number of the line on which it starts."""

    line_number: int
    cells: list[str]


class _LanguageColumns(NamedTuple):
    """The indices of the English and Japanese columns."""

    english: int
    japanese: int


def has_japanese(text: str) -> bool:
    """Return whether `text` contains a Japanese character or punctuation mark."""
    return bool(_JAPANESE_PATTERN.search(text))


def _split_tsv_line(line: str) -> list[str]:
    """Return the cells of `line`, without the quotes that a spreadsheet added.

    Spreadsheets quote either every cell or the cells that contain quotes. Other quotes belong to the sentence.
    """
    cells = [cell.strip() for cell in line.split("\t")]
    if '"' not in line:
        return cells
    are_quoted = [bool(_QUOTED_CELL_PATTERN.fullmatch(cell)) for cell in cells]
    return [
        cell[1:-1].replace('""', '"').strip() if is_quoted and (all(are_quoted) or '""' in cell) else cell
        for cell, is_quoted in zip(cells, are_quoted, strict=True)
    ]


def _parse_pair(cells: list[str], location: str, delimiter_name: str) -> SentencePair:
    """Return the two non-empty `cells` as a pair, or raise an error that names `location`."""
    cells = list(filter(None, cells))
    if len(cells) != 2:
        raise SeqassistError(
            f"{location}: expected two columns, English and Japanese, with one {delimiter_name} between them"
        )
    return SentencePair(*cells)


def split_pair(line: str, location: str) -> SentencePair:
    """Return the pair in the tab-separated `line`. If it is malformed, the error message names `location`."""
    return _parse_pair(_split_tsv_line(line), location, "tab")


def _read_csv_rows(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for cells in reader:
            yield _Row(line_number, [cell.strip() for cell in cells])
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise SeqassistError(f"{path}, line {line_number}: a quote is unexpected or not closed ({error})") from None


def _detect_delimiter(lines: list[str]) -> str:
    """Return the delimiter that splits the most `lines` into both Japanese and non-Japanese cells."""

    def count_bilingual_rows(delimiter: str) -> int:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return sum(len({has_japanese(cell) for cell in row if cell.strip()}) == 2 for row in rows)

    return max(CSV_DELIMITERS, key=count_bilingual_rows)


def _find_column(cells: list[str], name_patterns: Iterable[str]) -> int | None:
    for pattern in name_patterns:
        for index, cell in enumerate(cells):
            if re.fullmatch(f"(?:{pattern}){_COLUMN_NAME_SUFFIX}", cell, re.IGNORECASE):
                return index
    return None


def _find_language_columns(cells: list[str]) -> _LanguageColumns | None:
    """Return the column indices if `cells` is a header that names both languages."""
    english = _find_column(cells, _ENGLISH_COLUMN_NAMES)
    japanese = _find_column(cells, _JAPANESE_COLUMN_NAMES)
    return None if english is None or japanese is None else _LanguageColumns(english, japanese)


def _is_title(cells: list[str]) -> bool:
    """Return whether `cells` is a title row, which unlike a pair is in one language.

    A row with an unclosed quote is not a title: it starts a pair that a line break has split.
    """
    line = " ".join(cells)
    return not (has_japanese(line) and _LATIN_PATTERN.search(line)) and not line.count('"') % 2


def _count_title_rows(rows: list[_Row]) -> int:
    """Return the index of the first header or pair in `rows`, or 0 if all of them look like titles."""
    return next(
        (index for index, row in enumerate(rows) if _find_language_columns(row.cells) or not _is_title(row.cells)), 0
    )


def _parse_rows(path: Path, rows: Iterator[_Row], delimiter_name: str) -> Iterator[RawPair]:
    """Yield the pairs in `rows`, skipping titles and following the header's column order if there is one."""
    leading_rows = list(islice(rows, MAX_TITLE_ROWS + 1))
    if not leading_rows:
        return
    header_index = _count_title_rows(leading_rows)
    header = leading_rows[header_index]
    columns = _find_language_columns(header.cells)
    has_identifier = _find_column(header.cells, _IDENTIFIER_COLUMN_NAMES) is not None
    if not columns and has_identifier and _find_column(header.cells, _JAPANESE_COLUMN_NAMES) is not None:
        raise SeqassistError(f"{path}, line {header.line_number}: the header names no English column")
    has_extra_columns = len(list(filter(None, header.cells))) > 2
    for line_number, cells in chain(leading_rows[header_index + bool(columns) :], rows):
        location = f"{path}, line {line_number}"
        if columns and has_extra_columns and not any(cells[len(header.cells) :]):
            cells = [cells[column] for column in columns if column < len(cells)]
        elif columns and columns.english > columns.japanese:
            cells.reverse()
        yield RawPair(location, *_parse_pair(cells, location, delimiter_name))


def read_table(path: Path, encoding: str | None = None) -> Iterator[RawPair]:
    """Yield the pairs of the CSV or TSV file at `path`, decoded as `encoding`, by default UTF-8."""
    lines = read_lines(path, encoding)
    if get_file_suffix(path) == ".csv":
        sample_lines = list(islice(lines, DELIMITER_SAMPLE_LINES))
        delimiter = _detect_delimiter([line[:DELIMITER_SAMPLE_LINE_CHARACTERS] for line in sample_lines])
        rows = _read_csv_rows(path, chain(sample_lines, lines), delimiter)
        delimiter_name = repr(delimiter)
    else:
        rows = (_Row(line_number, _split_tsv_line(line)) for line_number, line in enumerate(lines, 1))
        delimiter_name = "tab"
    yield from _parse_rows(path, (row for row in rows if any(row.cells)), delimiter_name)
