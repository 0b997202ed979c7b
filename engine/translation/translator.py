"""The translation API: it masks each sentence, runs batched beam search, and restores literals, markup and layout."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.config import TranslatorConfig
from seqassist.engine.prose import MixedText, ProseParser
from seqassist.engine.runtime.interface import get_default_thread_count
from seqassist.engine.runtime.loader import LoadedModel, load_model
from seqassist.engine.text.unicode import get_sentence_separator
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID
from seqassist.engine.translation.alignment.word_alignment import align_words
from seqassist.engine.translation.checks import CHECKS, ConsistencyChecker
from seqassist.engine.translation.confidence import compute_confidence, compute_quality_features
from seqassist.engine.translation.decoding.beam_search import BeamSearchDecoder, DecodingOptions, Hypothesis
from seqassist.engine.translation.document import ParsedDocument, ProgressCallback
from seqassist.engine.translation.postprocessing.argument_numbering import number_reordered_arguments
from seqassist.engine.translation.postprocessing.unmasking import repair_hypothesis, unmask_tokens
from seqassist.engine.translation.preprocessing.mapped_sentence import MappedSentence
from seqassist.engine.translation.preprocessing.masking import MaskedSentence, assign_placeholders, mask_sentence_pair
from seqassist.engine.translation.preprocessing.normalization import REWORDING_RULES, normalize_sentence
from seqassist.engine.translation.preprocessing.segmentation import Segment, find_segments, validate_sentence_length
from seqassist.engine.translation.result import TranslatedSentence, Translation

MAX_BATCH_TOKENS = 1000
MAX_ALIGNED_TOKENS = 1000  # Per side. The memory for attention is quadratic in the length.
RULE_NAMES = (*CHECKS, *REWORDING_RULES)


class _EncodedSource(NamedTuple):
    """A normalized sentence, ready for beam search. `tokens` ends with EOS."""

    sentence: MappedSentence
    placeholders: dict[str, str]
    tokens: list[int]
    checker: ConsistencyChecker


def _validate_string(parameter_name: str, value: object) -> None:
    if not isinstance(value, str):
        raise SeqassistError(f"{parameter_name} must be a str, got {type(value).__name__}")


def _validate_strings(parameter_name: str, values: Sequence[str]) -> list[str]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise SeqassistError(f"{parameter_name} must be a sequence of str, got {type(values).__name__}")
    strings = list(values)
    for index, value in enumerate(strings):
        _validate_string(f"{parameter_name}[{index}]", value)
    return strings


def _group_into_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield batches of indices into `lengths`, grouped by length to minimize padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > MAX_BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _assemble_translation(text: str, segments: list[Segment], sentences: Iterator[TranslatedSentence]) -> Translation:
    """Replace each of the `segments` of `text` with the next of `sentences`."""
    result = Translation(text)
    previous_end = 0
    for segment in segments:
        gap = text[previous_end : segment.offset]
        result.translation += get_sentence_separator(result.translation) if gap == " " else gap
        result.append_sentence(segment.offset, next(sentences))
        previous_end = segment.offset + len(segment.sentence.text)
    result.translation += text[previous_end:]
    return number_reordered_arguments([result])[0]


class Translator:
    """Translates English to Japanese and aligns the words of both."""

    def __init__(
        self,
        model: Path | str | LoadedModel | None = None,
        threads: int | None = None,
        device: str = "cpu",
        *,
        yield_control: Callable[[], object] = lambda: None,
        disabled_rules: Collection[str] = (),
    ) -> None:
        """Load the translation model in the directory `model`, or the bundled one, on `device`.

        Up to `threads` batches run in parallel. `yield_control` is called before each decoder step, so that a server
        can answer completion requests first. `disabled_rules` names checks and rewording rules to skip.
        """
        if unknown_names := sorted(set(disabled_rules).difference(RULE_NAMES)):
            raise SeqassistError(f"invalid disabled_rules {unknown_names}: expected names from {', '.join(RULE_NAMES)}")
        config, self._tokenizer, runtime, self._calibration = load_model("translation", model, device)
        assert isinstance(config, TranslatorConfig)
        self._disabled_rules = frozenset(disabled_rules)
        self._yield_control = yield_control
        # A decoder step is too small to parallelize, so each thread takes whole batches.
        self._thread_count = threads or get_default_thread_count()
        self._decoder = BeamSearchDecoder(
            config, self._tokenizer, runtime.load_graph("encode", 1), runtime.load_graph("decode", 1), DecodingOptions()
        )

    def translate(self, text: str) -> Translation:
        """Translate the English `text`, of any length. Paragraphs, list markers, links and fenced code are kept.

        An over-long sentence stays in English with a notice. It raises `SeqassistError` if `text` has no other.
        """
        _validate_string("text", text)
        return self.translate_all([text])[0]

    def translate_all(self, texts: Sequence[str], report: ProgressCallback | None = None) -> list[Translation]:
        """Translate `texts` in batches. After each batch, `report` receives the finished and total sentence counts."""
        documents = [ParsedDocument(text, ProseParser(MixedText())) for text in _validate_strings("texts", texts)]
        sentences_by_document = [document.get_texts() for document in documents]
        for document, sentences in zip(documents, sentences_by_document, strict=True):
            if document.long_sentences and not sentences:
                validate_sentence_length(document.long_sentences[0].text)
        translations = iter(self.translate_sentences(list(chain.from_iterable(sentences_by_document)), report))
        return [
            document.write_translations(list(islice(translations, len(sentences))))
            for document, sentences in zip(documents, sentences_by_document, strict=True)
        ]

    def translate_sentence(self, sentence: str) -> Translation:
        """Translate one `sentence` of plain text with its code in backticks, without reading it as Markdown."""
        _validate_string("sentence", sentence)
        return self.translate_sentences([sentence])[0]

    def translate_sentences(
        self, sentences: Sequence[str], report: ProgressCallback | None = None
    ) -> list[Translation]:
        """Translate `sentences` as `translate_sentence` does, in batches. `report` is as for `translate_all`."""
        sentences = _validate_strings("sentences", sentences)
        segments_by_sentence = [find_segments(sentence) for sentence in sentences]
        sources = [self._encode_source(segment.sentence) for segments in segments_by_sentence for segment in segments]
        translated_segments = iter(self._translate_sources(sources, report))
        return [
            _assemble_translation(sentence, segments, translated_segments)
            for sentence, segments in zip(sentences, segments_by_sentence, strict=True)
        ]

    def align(self, english: str, japanese: str) -> Translation:
        """Link the words of the sentence `english` to those of its given translation `japanese`."""
        _validate_string("english", english)
        _validate_string("japanese", japanese)
        validate_sentence_length(english)
        validate_sentence_length(japanese)
        source, target = mask_sentence_pair(english, japanese)
        placeholders = assign_placeholders(source.literals)
        if placeholders is None:
            placeholders = {}
            source = replace(source, literals=[])
            target = replace(target, literals=[])
        source_tokens = source.encode(self._tokenizer, placeholders)
        target_tokens = target.encode(self._tokenizer, placeholders)
        if (token_count := max(len(source_tokens), len(target_tokens))) > MAX_ALIGNED_TOKENS:
            raise SeqassistError(
                f"a sentence has {token_count:,} tokens, and the limit for aligning is {MAX_ALIGNED_TOKENS:,}"
            )
        weights = self._decoder.compute_forced_alignment([*source_tokens, BOS_EOS_TOKEN_ID], target_tokens)
        source_spans = source.get_token_spans(self._tokenizer, source_tokens)
        target_spans = target.get_token_spans(self._tokenizer, target_tokens)
        alignment = align_words(source, source_spans, target, target_spans, weights)
        result = Translation(english)
        result.append_sentence(0, TranslatedSentence(target, alignment))
        return result

    def _encode_source(self, sentence: MaskedSentence) -> _EncodedSource:
        normalized = normalize_sentence(sentence, self._disabled_rules)
        placeholders = assign_placeholders(normalized.edited.literals) or {}
        tokens = [*normalized.edited.encode(self._tokenizer, placeholders), BOS_EOS_TOKEN_ID]
        checker = ConsistencyChecker(normalized.edited.get_text_segments(), self._disabled_rules)
        return _EncodedSource(normalized, placeholders, tokens, checker)

    def _translate_sources(
        self, sources: Sequence[_EncodedSource], report: ProgressCallback | None
    ) -> list[TranslatedSentence]:
        index_batches = list(_group_into_batches([len(source.tokens) for source in sources]))
        batches = [[sources[index] for index in indices] for indices in index_batches]
        sentences_by_index: dict[int, TranslatedSentence] = {}
        with ThreadPoolExecutor(self._thread_count) as pool:
            results = (
                pool.map(self._translate_batch, batches) if len(batches) > 1 else map(self._translate_batch, batches)
            )
            for indices, sentences in zip(index_batches, results, strict=True):
                sentences_by_index.update(zip(indices, sentences, strict=True))
                if report:
                    report(len(sentences_by_index), len(sources))
        return [sentences_by_index[index] for index in range(len(sources))]

    def _translate_batch(self, sources: Sequence[_EncodedSource]) -> list[TranslatedSentence]:
        hypotheses = self._decoder.search(
            [source.tokens for source in sources],
            lambda source_index, tokens: bool(self._find_violated_rules(sources[source_index], tokens)),
            self._yield_control,
        )
        return list(map(self._postprocess_hypothesis, sources, hypotheses, strict=True))

    def _find_violated_rules(self, source: _EncodedSource, target_tokens: list[int]) -> tuple[str, ...]:
        violations = source.checker.find_violations(self._tokenizer.decode(target_tokens, b" "))
        return tuple(violation.rule_name for violation in violations)

    def _postprocess_hypothesis(self, source: _EncodedSource, hypothesis: Hypothesis) -> TranslatedSentence:
        tokenizer = self._tokenizer
        normalized = source.sentence.edited
        literals = {tokenizer.controls[source.placeholders[literal.key]]: literal for literal in normalized.literals}
        tokens, weights = repair_hypothesis(
            tokenizer, source.tokens, hypothesis.tokens, hypothesis.attention, literals, source.sentence
        )
        target = unmask_tokens(tokenizer, tokens, literals)
        normalized_spans = normalized.get_token_spans(tokenizer, source.tokens[:-1])
        source_spans = [source.sentence.get_original_span(span) for span in normalized_spans]
        target_spans = target.get_token_spans(tokenizer, tokens)
        alignment = align_words(source.sentence.original, source_spans, target, target_spans, weights)
        coverage = alignment.compute_coverage()
        features = compute_quality_features(hypothesis.score, coverage, len(source.tokens), len(tokens))
        violated_rules = self._find_violated_rules(source, tokens)
        confidence = compute_confidence(features, self._calibration, bool(violated_rules))
        return TranslatedSentence(target, alignment, features, confidence, violated_rules)
