"""Batched beam search with placeholder constraints and penalties for repetition, omission and failed checks.

In shape comments, a row is one beam of one unfinished sentence, and a view is one attention distribution.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from seqassist.engine.models.config import TranslatorConfig
from seqassist.engine.runtime.interface import GraphFunction
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, Tokenizer, pad_sequences
from seqassist.engine.translation.alignment.token_alignment import compute_token_alignment
from seqassist.engine.translation.preprocessing.masking import POLITE_TOKEN

MASKED_SCORE = np.float32(-1e9)
FULL_WORD_LETTERS = 6  # A shorter source token has a proportionally smaller coverage penalty.

# Takes the index of a source and the tokens of a translation, and returns whether a check fails.
type ViolationCallback = Callable[[int, list[int]], bool]


@dataclass(frozen=True)
class DecodingOptions:
    """The penalties and the pruning threshold of beam search, in nats."""

    pruning_threshold: float = 6.0  # A beam this far below the best beam of its sentence is dropped.
    missing_placeholder_penalty: float = 4.0  # For each source placeholder that a finished hypothesis lacks.
    consistency_penalty: float = 6.0  # For a finished hypothesis that fails any check.
    coverage_penalty: float = 1.0  # For each source word that a finished hypothesis never attended to.
    repetition_penalty: float = 1.5  # For each unit of `count_repetitions`.


@dataclass(frozen=True)
class Hypothesis:
    """A finished translation. `score` is its log probability, less the penalties, per token."""

    tokens: list[int]
    attention: np.ndarray  # [tokens, source tokens]
    score: float


class FinishedBeam(NamedTuple):
    """The row in which a hypothesis emitted EOS, and its tokens."""

    row: int
    tokens: list[int]


@dataclass(frozen=True)
class SourceBatch:
    """The inputs that stay constant during one search."""

    tokens: np.ndarray  # [sentences, source tokens]
    copyable_tokens: np.ndarray  # The distinct Latin-script tokens, which the decoder may copy.
    max_lengths: np.ndarray  # [sentences]
    # [sentences, control tokens + 1]: how often each control token may be emitted. The last column is for all text.
    token_budgets: np.ndarray
    has_violation: ViolationCallback


@dataclass
class BeamState:
    """The mutable state of one search. Each unfinished sentence has `beam_size` consecutive rows."""

    sentence_indices: np.ndarray  # [unfinished sentences]
    padding_bias: np.ndarray  # Unfinished sentences are on axis 0.
    encoder_outputs: list[np.ndarray]  # Unfinished sentences are on axis 1.
    tokens: np.ndarray  # [rows, 1 + generated tokens]
    scores: np.ndarray  # [rows]
    decoder_states: np.ndarray  # Rows are on axis 2.
    token_budgets: np.ndarray  # [rows, control tokens + 1]: what remains of `SourceBatch.token_budgets`.
    uncovered: np.ndarray  # [rows, source tokens]: 1 minus the attention received so far.
    best_scores: np.ndarray  # [sentences]: the per-token score of `best_beams`.
    best_beams: dict[int, FinishedBeam] = field(default_factory=dict)  # By sentence index.
    step_attentions: list[np.ndarray] = field(default_factory=list)  # [rows, views, source tokens] for each step.
    step_parents: list[np.ndarray] = field(default_factory=list)  # The parent of each row after each step.

    @property
    def length(self) -> int:
        """The length of a hypothesis that ends at the current step, including EOS."""
        return self.tokens.shape[1]

    def keep_sentences(self, is_kept: np.ndarray) -> None:
        """Drop the encoder outputs of the unfinished sentences for which `is_kept` is false."""
        self.sentence_indices = self.sentence_indices[is_kept]
        self.padding_bias = self.padding_bias[is_kept]
        self.encoder_outputs = [output.compress(is_kept, axis=1) for output in self.encoder_outputs]

    def extend_beams(self, parents: np.ndarray, next_tokens: np.ndarray, scores: np.ndarray) -> None:
        """Replace the rows with the rows `parents`, each extended by its element of `next_tokens`."""
        self.step_parents.append(parents)
        self.scores = scores
        self.tokens = np.concatenate([self.tokens[parents], next_tokens[:, None]], axis=1)
        self.decoder_states = self.decoder_states.take(parents, axis=2)
        self.uncovered = self.uncovered[parents]
        self.token_budgets = self.token_budgets[parents]
        self.token_budgets[np.arange(len(parents)), self.get_budget_columns(next_tokens)] -= 1

    def get_budget_columns(self, tokens: np.ndarray) -> np.ndarray:
        """Return the column of `token_budgets` for each of `tokens`."""
        return np.minimum(tokens, self.token_budgets.shape[1] - 1)

    def backtrack_attention(self, beam: FinishedBeam) -> np.ndarray:
        """Return the attention [1 + tokens, views, source tokens] of `beam` at each of its steps."""
        row = beam.row
        attentions = [self.step_attentions[len(beam.tokens)][row]]
        for step in reversed(range(len(beam.tokens))):
            row = self.step_parents[step][row]
            attentions.append(self.step_attentions[step][row])
        return np.array(attentions[::-1])


def count_repetitions(tokens: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Return the weighted count of repeats that each of `candidates` [rows, C] adds to its row of `tokens` [rows, T].

    It counts a repeat of the last token, and each earlier occurrence of the bigram and trigram that the candidate
    ends. The count grows with every iteration of a loop, so every loop terminates.
    """
    unigrams = tokens[:, None] == candidates[:, :, None]  # [rows, C, T]
    bigrams = unigrams[:, :, 1:] & (tokens[:, :-1] == tokens[:, -1:])[:, None]
    trigrams = bigrams[:, :, 1:] & (tokens[:, :-2] == tokens[:, -2:-1])[:, None]
    return 2 * unigrams[:, :, -1] + 0.5 * bigrams.sum(2) + trigrams.sum(2)


class BeamSearchDecoder:
    """Beam search and forced decoding over the `encode` and `decode` graphs of a translation model."""

    def __init__(
        self,
        config: TranslatorConfig,
        tokenizer: Tokenizer,
        encode: GraphFunction,
        decode: GraphFunction,
        options: DecodingOptions,
    ) -> None:
        self._config = config
        self._tokenizer = tokenizer
        self._encode = encode
        self._decode = decode
        self._options = options
        self._start_token = tokenizer.controls[POLITE_TOKEN]
        letter_counts = np.array([len(piece.strip()) for piece in tokenizer.token_bytes], dtype=np.float32)
        # Attention measures coverage only in models that were trained with guided alignment.
        coverage_penalty = 0.0 if config.uses_bahdanau_attention else options.coverage_penalty
        self._coverage_penalties = coverage_penalty * np.minimum(1, letter_counts / FULL_WORD_LETTERS)

    def search(
        self, sources: Sequence[list[int]], has_violation: ViolationCallback, yield_control: Callable[[], object]
    ) -> list[Hypothesis]:
        """Run beam search and return the best hypothesis for each token sequence in `sources`.

        A finished hypothesis loses `consistency_penalty` if `has_violation(source_index, target_tokens)` is true.
        `yield_control` is called before each decoder step.
        """
        batch = self._create_batch(sources, has_violation)
        state = self._create_state(batch)
        while len(state.sentence_indices):
            yield_control()
            is_at_limit = (state.length >= batch.max_lengths[state.sentence_indices]).repeat(self._config.beam_size)
            candidates, scores = self._score_candidates(batch, state, is_at_limit)
            self._finish_hypotheses(batch, state, candidates, scores)
            scores[is_at_limit] = MASKED_SCORE
            self._prune_beams(state, candidates, scores)
        return [self._build_hypothesis(state, index, len(source)) for index, source in enumerate(sources)]

    def compute_forced_alignment(self, source: list[int], target: list[int]) -> np.ndarray:
        """Decode the given `target` tokens and return their alignment [target, source] with the `source` tokens."""
        tokens = pad_sequences([[self._start_token, *target]])
        output_indices = np.zeros(1, dtype=np.int64)
        decoder_states = self._create_decoder_states(1)
        encoder_outputs = self._encode(pad_sequences([source]))
        attentions = []
        for chunk in np.hsplit(tokens, 1 if self._config.supports_multi_token_decoding else tokens.size):
            *_, decoder_states, attention = self._decode(
                chunk, decoder_states, output_indices, self._find_copyable_tokens(chunk), *encoder_outputs
            )
            attentions.append(attention.reshape(chunk.size, -1, len(source)))
        return self._compute_alignment(np.concatenate(attentions))

    def _create_decoder_states(self, row_count: int) -> np.ndarray:
        return np.zeros(self._config.get_state_shape(row_count), dtype=np.float32)

    def _find_copyable_tokens(self, tokens: np.ndarray) -> np.ndarray:
        return np.array([token for token in np.unique(tokens) if self._tokenizer.is_latin_word(token)], dtype=np.int64)

    def _create_batch(self, sources: Sequence[list[int]], has_violation: ViolationCallback) -> SourceBatch:
        tokens = pad_sequences(sources)
        max_lengths = np.array([2 * len(source) + 10 for source in sources])
        # Control tokens have the lowest IDs. Each may be emitted as often as the source contains it.
        token_budgets = (tokens[:, :, None] == np.arange(len(self._tokenizer.controls) + 1)).sum(1)
        token_budgets[:, 0] = 0
        token_budgets[:, -1] = max_lengths.max() + 1
        return SourceBatch(tokens, self._find_copyable_tokens(tokens), max_lengths, token_budgets, has_violation)

    def _create_state(self, batch: SourceBatch) -> BeamState:
        sentence_count, source_length = batch.tokens.shape
        beam_size = self._config.beam_size
        row_count = sentence_count * beam_size
        padding_bias, *encoder_outputs = self._encode(batch.tokens)
        return BeamState(
            sentence_indices=np.arange(sentence_count),
            padding_bias=padding_bias,
            encoder_outputs=encoder_outputs,
            tokens=np.full((row_count, 1), self._start_token),
            scores=np.where(np.arange(row_count) % beam_size, MASKED_SCORE, 0),  # All beams start out identical.
            decoder_states=self._create_decoder_states(row_count),
            token_budgets=batch.token_budgets.repeat(beam_size, axis=0),
            uncovered=np.ones((row_count, source_length), dtype=np.float32),
            best_scores=np.full(sentence_count, MASKED_SCORE),
        )

    def _score_candidates(
        self, batch: SourceBatch, state: BeamState, is_at_limit: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run one decoder step. Return the candidate tokens and their cumulative scores, both [rows, candidates]."""
        rows = np.arange(len(state.tokens))
        log_probabilities, candidates, state.decoder_states, attention = self._decode(
            state.tokens[:, -1:],
            state.decoder_states,
            rows,
            batch.copyable_tokens,
            state.padding_bias,
            *state.encoder_outputs,
        )
        attention = attention.reshape(len(rows), -1, batch.tokens.shape[1])
        state.step_attentions.append(attention)
        if state.length > 1:
            state.uncovered -= attention[:, 0]
        candidates[is_at_limit, -1] = BOS_EOS_TOKEN_ID  # A beam at the length limit must be able to finish.
        repetition_penalties = self._options.repetition_penalty * count_repetitions(state.tokens, candidates)
        scores = state.scores[:, None] + log_probabilities - repetition_penalties
        scores[state.token_budgets[rows[:, None], state.get_budget_columns(candidates)] <= 0] = MASKED_SCORE
        return candidates, scores

    def _finish_hypotheses(
        self, batch: SourceBatch, state: BeamState, candidates: np.ndarray, scores: np.ndarray
    ) -> None:
        """Record each EOS candidate that beats the best hypothesis of its sentence, and mask all in `scores`."""
        length = state.length
        for row, column in zip(*(candidates == BOS_EOS_TOKEN_ID).nonzero(), strict=True):
            sentence_index = state.sentence_indices[row // self._config.beam_size]
            score = scores[row, column]
            scores[row, column] = MASKED_SCORE
            score_to_beat = state.best_scores[sentence_index] * length
            if length == 1 or score <= max(MASKED_SCORE / 2, score_to_beat):  # A translation is never empty.
                continue
            score = self._score_finished_hypothesis(batch, state, row, score)
            tokens = state.tokens[row, 1:].tolist()
            # The checks are slow, so they run only on a hypothesis that would otherwise become the best.
            if score > score_to_beat and batch.has_violation(sentence_index, tokens):
                score -= self._options.consistency_penalty
            if score > score_to_beat:
                state.best_scores[sentence_index] = score / length
                state.best_beams[sentence_index] = FinishedBeam(row, tokens)

    def _score_finished_hypothesis(self, batch: SourceBatch, state: BeamState, row: int, score: float) -> float:
        """Return `score` less the missing-placeholder and coverage penalties of the beam in `row`."""
        sentence_index = state.sentence_indices[row // self._config.beam_size]
        initial_budgets = batch.token_budgets[sentence_index]
        is_missing = (state.token_budgets[row] == initial_budgets) & (initial_budgets > 0)
        score -= self._options.missing_placeholder_penalty * is_missing[BOS_EOS_TOKEN_ID + 1 : -1].sum()
        return score - state.uncovered[row].clip(min=0) @ self._coverage_penalties[batch.tokens[sentence_index]]

    def _prune_beams(self, state: BeamState, candidates: np.ndarray, scores: np.ndarray) -> None:
        """Extend the best `beam_size` candidates of each sentence, and drop the sentences that cannot improve."""
        sentence_scores = scores.reshape(len(state.sentence_indices), -1)
        sentence_offsets = sentence_scores.shape[1] * np.arange(len(sentence_scores))[:, None]
        top_indices = (-sentence_scores).argsort()[:, : self._config.beam_size] + sentence_offsets
        top_scores = sentence_scores.take(top_indices)
        min_scores = np.maximum(
            top_scores[:, :1] - self._options.pruning_threshold,
            state.best_scores[state.sentence_indices, None] * (state.length + 1),
        )
        top_scores[top_scores < min_scores] = MASKED_SCORE
        is_unfinished = top_scores[:, 0] > MASKED_SCORE / 2
        if not is_unfinished.all():
            state.keep_sentences(is_unfinished)
            top_indices = top_indices[is_unfinished]
            top_scores = top_scores[is_unfinished]
        flat_indices = top_indices.ravel()
        state.extend_beams(flat_indices // scores.shape[1], candidates.take(flat_indices), top_scores.ravel())

    def _build_hypothesis(self, state: BeamState, sentence_index: int, source_length: int) -> Hypothesis:
        beam = state.best_beams.get(sentence_index, FinishedBeam(sentence_index * self._config.beam_size, []))
        alignment = self._compute_alignment(state.backtrack_attention(beam)[:, :, :source_length])
        return Hypothesis(beam.tokens, alignment, float(state.best_scores[sentence_index]))

    def _compute_alignment(self, attentions: np.ndarray) -> np.ndarray:
        """Return the alignment [target, source] from the `attentions` [1 + target, views, source] of all steps."""
        if self._config.uses_bahdanau_attention:
            return attentions[:-1, 0]
        return compute_token_alignment(attentions[1:, 0], attentions[:-1, 1])
