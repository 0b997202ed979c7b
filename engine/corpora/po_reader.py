"""Reads sentence pairs from gettext catalogues."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polib

from seqassist.engine.corpora.file_access import open_corpus_file
from seqassist.engine.corpora.language_tags import parse_language
from seqassist.engine.corpora.records import RawPair
from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.decoding import decode_text

# A catalogue without a language tag is Japanese if this fraction of its non-ASCII translations contains kana.
MIN_KANA_FRACTION = 0.3

_KANA_PATTERN = re.compile("[ぁ-ゖァ-ヺ]")
_CREDITS_PATTERN = re.compile(r"(?i)translators?[-_ ]credits|(?:NAME|EMAIL) OF TRANSLATORS")
_PLACEHOLDER_PATTERN = re.compile(r"%(?!%)|\{\w*\}")
_PLURAL_MARKER_PATTERN = re.compile(r"[こそ]れら|複数|いくつか|すべて|全て|たち")


def _is_japanese(language_tag: str, entries: Sequence[polib.POEntry]) -> bool:
    """Return whether `language_tag` is Japanese or, if it is empty, whether `entries` use kana, unlike Chinese."""
    if language := parse_language(language_tag):
        return language == "ja"
    translations = [entry.msgstr or "".join(entry.msgstr_plural.values()) for entry in entries]
    has_kana = [bool(_KANA_PATTERN.search(text)) for text in translations if not text.isascii()]
    return any(has_kana) and sum(has_kana) >= MIN_KANA_FRACTION * len(has_kana)


def _select_source(entry: polib.POEntry, japanese: str) -> str:
    """Return the English form of the plural `entry` that `japanese`, its only translation, matches."""
    placeholder_count = len(_PLACEHOLDER_PATTERN.findall(japanese))
    matches_singular = len(_PLACEHOLDER_PATTERN.findall(entry.msgid)) == placeholder_count
    matches_plural = len(_PLACEHOLDER_PATTERN.findall(entry.msgid_plural)) == placeholder_count
    is_marked_plural = placeholder_count > 0 or _PLURAL_MARKER_PATTERN.search(japanese)
    return entry.msgid if matches_singular and not (matches_plural and is_marked_plural) else entry.msgid_plural


def read_po(path: Path, encoding: str | None) -> Iterator[RawPair]:
    """Yield the translated entries at `path`, if they are Japanese. `encoding` overrides the header's charset."""
    with open_corpus_file(path, "rb") as file:
        content = file.read()
    text = decode_text(content, path, encoding or polib.detect_encoding(content).upper())
    try:
        catalogue = polib.pofile(text + "\n", encoding="utf-8")
    except OSError as error:
        line_match = re.search(r"\(line (\d+)\)", str(error))
        location = f"{path}, line {line_match[1]}" if line_match else str(path)
        raise SeqassistError(f"{location}: not a valid gettext entry") from None
    entries = [
        entry
        for entry in catalogue.translated_entries()
        if not _CREDITS_PATTERN.search(f"{entry.msgctxt} {entry.msgid}")
    ]
    if not _is_japanese(catalogue.metadata.get("Language", ""), entries):
        return
    for entry in entries:
        location = f"{path}, line {entry.linenum}"
        plural_forms = list(dict.fromkeys(entry.msgstr_plural.values()))
        if not plural_forms:
            yield RawPair(location, entry.msgid, entry.msgstr)
        elif len(plural_forms) == 1:
            yield RawPair(location, _select_source(entry, plural_forms[0]), plural_forms[0])
        else:
            yield RawPair(location, entry.msgid, plural_forms[0])
            yield RawPair(location, entry.msgid_plural, plural_forms[1])
