"""The result types of translation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from seqassist.engine.text.spans import Span, shift_spans
from seqassist.engine.translation.alignment.word_alignment import Link, WordAlignmentMatrix
from seqassist.engine.translation.confidence import DOUBTFUL_CONFIDENCE_THRESHOLD
from seqassist.engine.translation.preprocessing.masking import MaskedSentence


@dataclass(frozen=True)
class TranslatedSentence:
    """The translation of one segment, with its word alignment and the quality `features` behind its `confidence`."""

    target: MaskedSentence
    attention: WordAlignmentMatrix
    features: tuple[float, ...] = ()
    confidence: float | None = None
    violated_rules: tuple[str, ...] = ()  # The names of the checks that `target` fails.


class NoticeKind(StrEnum):
    """Why a sentence needs the reader's attention. Only a doubtful one is translated."""

    DOUBTFUL = "doubtful"
    TOO_LONG = "too long"
    UNSAFE = "unsafe"


@dataclass(frozen=True)
class Notice:
    """A notice of `kind` about the sentence `english`, which starts on the 1-based `line` of the source."""

    line: int
    kind: NoticeKind
    english: str


@dataclass
class Translation:
    """An English text, its Japanese translation and the links between their words."""

    source: str
    translation: str = ""
    alignment: list[Link] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)  # The spans of `translation` that are copied code, URLs or paths.
    sentences: list[TranslatedSentence] = field(default_factory=list, repr=False, compare=False)
    notices: list[Notice] = field(default_factory=list, repr=False, compare=False)

    @property
    def confidence(self) -> float | None:
        """The lowest confidence of any sentence. It is None if nothing was translated or the model is uncalibrated."""
        confidences = (sentence.confidence for sentence in self.sentences if sentence.confidence is not None)
        return min(confidences, default=None)

    @property
    def is_doubtful(self) -> bool:
        """Whether `confidence` is below `DOUBTFUL_CONFIDENCE_THRESHOLD`."""
        return self.confidence is not None and self.confidence < DOUBTFUL_CONFIDENCE_THRESHOLD

    def partners(self, word: Span) -> list[Span]:
        """Return the sorted spans of the translation that are linked to the source span `word`."""
        start, end = word
        return sorted({link.target for link in self.alignment if link.source[0] < end and start < link.source[1]})

    def companions(self, word: Span) -> list[Span]:
        """Return the source span `word` and the source spans that are linked to the same Japanese words, sorted."""
        target_spans = self.partners(word)
        return sorted({word, *(link.source for link in self.alignment if link.target in target_spans)})

    def get_alignment_matrix(self) -> WordAlignmentMatrix:
        """Return one alignment matrix for all sentences."""
        return WordAlignmentMatrix.concatenate([sentence.attention for sentence in self.sentences])

    def as_json(self) -> dict[str, Any]:
        """Return the object that `seqassist translate --json` prints."""
        return {
            "source": self.source,
            "translation": self.translation,
            "alignment": [vars(link) for link in self.alignment],
            "confidence": self.confidence,
            "doubtful": self.is_doubtful,
        }

    def append_sentence(self, source_offset: int, sentence: TranslatedSentence) -> None:
        """Append `sentence`, the translation of the segment that starts at `source_offset`."""
        target_offset = len(self.translation)
        alignment = sentence.attention.shift_spans(source_offset, target_offset)
        code_spans = ((literal.start, literal.end) for literal in sentence.target.literals if literal.is_code)
        self.translation += sentence.target.text
        self.sentences.append(replace(sentence, attention=alignment))
        self.alignment += alignment.extract_links()
        self.code += shift_spans(code_spans, target_offset)

    def add_mapped_sentences(
        self, part: Translation, source_spans: Sequence[Span], target_spans: Sequence[Span]
    ) -> None:
        """Add the alignment of `part`, whose characters are at `source_spans` and `target_spans` of this text.

        `target_spans` has no entry for a final full stop that was removed.
        """
        for sentence in part.sentences:
            target_words = [word for word in sentence.attention.target_words if word[1] <= len(target_spans)]
            alignment = WordAlignmentMatrix(
                [_map_span(word, source_spans) for word in sentence.attention.source_words],
                [_map_span(word, target_spans) for word in target_words],
                sentence.attention.weights[: len(target_words)],
            )
            self.sentences.append(replace(sentence, attention=alignment))
            self.alignment += alignment.extract_links()
        self.code += [_map_span(span, target_spans) for span in part.code if span[1] <= len(target_spans)]


def _map_span(span: Span, character_spans: Sequence[Span]) -> Span:
    return character_spans[span[0]][0], character_spans[span[1] - 1][1]
