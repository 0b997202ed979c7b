"""Fills the empty `msgstr` of a gettext catalog and marks its entry fuzzy, verified with polib."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polib

from seqassist.engine.prose.formats.gettext_po import Entry, find_entry, read_header, read_strings
from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.format_directives import MessagePart, join_translations
from seqassist.engine.prose.insertion.refusing import RefusingWriter
from seqassist.engine.prose.insertion.writer import ParagraphRewrite, SentenceRewrite
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.lines import NEWLINE, iterate_lines_upward
from seqassist.engine.text.unicode import get_sentence_separator, normalize_line_ends

_FORM_PATTERN = re.compile(r'msgstr(?:\[\d+\])?\s*(?:""\s*)*"(?P<content>)"')
_SINGLE_FORM_PATTERN = re.compile(r"nplurals\s*=\s*1\s*;")
_NEWLINE_PATTERN = re.compile(NEWLINE)


@dataclass(frozen=True)
class _Flags:
    """The `names` of an entry's flags, and the `edits` that add `fuzzy` to them."""

    names: list[str]
    edits: list[Edit]


class CatalogWriter(RefusingWriter):
    """Writes into a catalog. Nothing can be inserted into a `msgid`, which is a key."""

    def escape_text(self, sentence: SourceSentence, text: str) -> str:
        """Return `text`, a part of the translation of `sentence`, as the content of a quoted string."""
        return polib.escape(re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text))

    def is_title(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` has no final punctuation, as the label of a button has none."""
        return sentence.text[-1].isalnum()

    def needs_spaces(self, spelling: str) -> bool:
        """Return False for every `spelling`."""
        return False

    def rewrite_paragraph(self, rewrites: Sequence[SentenceRewrite], *, bilingual: bool) -> ParagraphRewrite:
        """Return the edits that fill the entry of `rewrites`. A catalog keeps its English, whatever `bilingual` is."""
        entry = find_entry(self.source, rewrites[0].sentence.offsets[0])
        if entry and all(rewrite.translation.text.strip() for rewrite in rewrites):
            flags = self._read_flags(entry)
            text = join_translations(self._split_message(entry, rewrites), flags.names)
            edits = self._create_form_edits(entry, text or "")
            if text and self._is_valid(entry, edits):
                return ParagraphRewrite(flags.edits + edits, [])
        return ParagraphRewrite([], [rewrite.sentence for rewrite in rewrites])

    def _split_message(self, entry: Entry, rewrites: Sequence[SentenceRewrite]) -> list[MessagePart]:
        """Return the sentences of the message of `entry` with their translations, and the text around them."""
        message = read_strings(self.source, entry.message)
        parts: list[MessagePart] = []
        position = 0
        for rewrite in map(self._trim_translation, rewrites):
            start, end = rewrite.sentence.get_replaced_span()
            gap = message.slice_by_source_range(position, start).text
            is_dropped = gap == " " and parts and not get_sentence_separator(parts[-1].translation)
            text = self.render_translation(rewrite.sentence, rewrite.translation).text
            parts.append(MessagePart(gap, "" if is_dropped else gap))
            parts.append(MessagePart(message.slice_by_source_range(start, end).text, text))
            position = end
        suffix = message.slice_by_source_range(position, entry.message[1]).text
        return [*parts, MessagePart(suffix, suffix)]

    def _create_form_edits(self, entry: Entry, text: str) -> list[Edit]:
        """Return the edits that put `text` in each form of `entry`, and remove the forms that the header rules out."""
        forms = list(_FORM_PATTERN.finditer(self.source, *entry.translations))
        if len(forms) > 1 and _SINGLE_FORM_PATTERN.search(read_header(self.source)):
            return [Edit(forms[0].start("content"), text), Edit(forms[0].end(), "", forms[-1].end() - forms[0].end())]
        return [Edit(form.start("content"), text) for form in forms]

    def _is_valid(self, entry: Entry, edits: Sequence[Edit]) -> bool:
        """Return whether `entry` parses after `edits`, with a newline at the same ends in `msgid` and `msgstr`."""
        text = apply_edits(self.source, entry.start, entry.translations[1], edits)
        try:
            [parsed] = polib.pofile(normalize_line_ends(text) + "\n", encoding="utf-8")
        except OSError, ValueError:
            return False
        strings = [parsed.msgid, *(parsed.msgstr_plural.values() or [parsed.msgstr])]
        return len({(string.startswith("\n"), string.endswith("\n")) for string in strings}) == 1

    def _read_flags(self, entry: Entry) -> _Flags:
        names = []
        flag_offset = None
        line_offset = entry.start  # flags precede the previous message and the context
        for line in iterate_lines_upward(self.source, entry.start):
            start = line.start or int(self.source.startswith("\ufeff"))
            if line.text.startswith("#,"):
                names += re.findall(r"[^\s,#]+", line.text)
                flag_offset = flag_offset or start + len("#,")  # msgfmt reads only the last line of flags
            elif line.text.startswith(("#|", "msgctxt")):
                line_offset = start
            elif line.text.startswith(("msgstr", "#~")):
                break
        if "fuzzy" in names:
            return _Flags(names, [])
        if flag_offset:
            return _Flags(names, [Edit(flag_offset, " fuzzy,")])
        newline = _NEWLINE_PATTERN.search(self.source, entry.start)
        return _Flags(names, [Edit(line_offset, "#, fuzzy" + (newline[0] if newline else "\n"))])
