"""Finds the part of a translation that each pair and hidden atom of its sentence belongs to, from a word alignment."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.prose.segmentation.inline_markup import Markup
from seqassist.engine.text.spans import Span

_WORD_COST = 0.05  # in alignment weight: a word that is aligned with nothing stays outside the pair


@dataclass(frozen=True)
class WordLink:
    """The word at `target` of a translation is aligned with the word at `source` of its sentence, with `weight`."""

    source: Span
    target: Span
    weight: float = 1.0


@dataclass(frozen=True)
class AlignedTranslation:
    """The translation of a sentence's plain text. `text` has its inline code in backticks."""

    text: str
    links: Sequence[WordLink] = ()


def align_identically(text: str) -> AlignedTranslation:
    """Return `text` as its own translation, with each character linked to itself."""
    return AlignedTranslation(text, [WordLink(match.span(), match.span()) for match in re.finditer(r"(?s).", text)])


class MarkupPlacer:
    """Places the markup of `sentence` in `translation`, outside the spans `atom_spans`. Place outer pairs first."""

    def __init__(self, sentence: MappedText, translation: AlignedTranslation, atom_spans: Sequence[Span]) -> None:
        self._sentence = sentence
        self._length = len(translation.text)
        self._placed: dict[Markup, Span] = {}
        atom_by_index = {index: span for span in atom_spans for index in range(*span)}
        links_by_word: dict[Span, list[WordLink]] = defaultdict(list)
        for link in translation.links:
            start, end = link.target
            links_by_word[atom_by_index.get(start, link.target)[0], atom_by_index.get(end - 1, link.target)[1]] += [
                link
            ]
        self._links_by_word = dict(sorted(links_by_word.items()))
        self._text = translation.text

    def place_pair(self, pair: Markup, *, from_start: bool = False, to_end: bool = False) -> Span | None:
        """Return the span of the translation for `pair`, or None if no word is aligned with its text.

        `from_start` and `to_end` pin an end of the span, for a pair that continues in another sentence.
        """
        start = bisect_left(self._sentence.offsets, pair.content_start)
        end = bisect_left(self._sentence.offsets, pair.content_end)
        best_span = None
        best_gain = 0.0
        for region_start, region_end in self._find_free_regions(pair):
            run_start = None
            gain = 0.0
            for (word_start, word_end), links in self._links_by_word.items():
                if not (region_start <= word_start and word_end <= region_end):
                    continue
                if self._text[word_start:word_end].isspace():
                    continue
                if run_start is None or gain <= 0:
                    run_start = word_start
                    gain = 0.0
                gain += sum(
                    link.weight * (1 if link.source[0] < end and start < link.source[1] else -1) for link in links
                )
                gain -= _WORD_COST
                is_reachable = (not from_start or region_start == 0) and (not to_end or region_end == self._length)
                if gain > best_gain and is_reachable:
                    best_gain = gain
                    best_span = (0 if from_start else run_start, self._length if to_end else word_end)
        if best_span:
            self._placed[pair] = best_span
        return best_span

    def pin_pair(self, pair: Markup, span: Span) -> Span | None:
        """Return `span` as the span of `pair`, or None if it would cross a pair that is already placed."""
        if not any(start <= span[0] and span[1] <= end for start, end in self._find_free_regions(pair)):
            return None
        self._placed[pair] = span
        return span

    def place_hidden_atom(self, atom: Markup, min_index: int) -> int:
        """Return the index of the translation for `atom`, after the preceding word and at least `min_index`."""
        source_index = bisect_left(self._sentence.offsets, atom.start) - 1
        word_ends = [
            (link.weight, word_end)
            for (_, word_end), links in self._links_by_word.items()
            for link in links
            if link.source[0] <= source_index < link.source[1]
        ]
        index = max(word_ends)[1] if word_ends else len(self._text.rstrip("。"))
        regions = self._find_free_regions(atom)
        start, end = next((region for region in regions if index <= region[1]), regions[-1])
        return max(min(index, end), start, min_index)

    def _find_free_regions(self, markup: Markup) -> list[Span]:
        """Return the spans inside the pairs that enclose `markup` in the source, and outside the other pairs."""
        parents = [span for pair, span in self._placed.items() if pair.start <= markup.start and markup.end <= pair.end]
        start, end = parents[-1] if parents else (0, self._length)
        regions = []
        for pair, (pair_start, pair_end) in sorted(self._placed.items(), key=lambda item: item[1]):
            if pair.end < markup.end and start <= pair_start and pair_end <= end:
                regions.append((start, pair_start))
                start = pair_end
        return [*regions, (start, end)]
