"""Measure each consistency check and rewording rule of the bundled translator on files of sentence pairs.

For each rule, it prints how often the rule fires, its false alarms, and chrF with and without it on the sentences
where it fires. docs/translation-rules.md describes the method and the criterion for keeping a rule.
"""

import argparse
import random
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from seqassist.engine.evaluation import compute_chrf, load_pairs
from seqassist.engine.prose import MixedText, ProseParser
from seqassist.engine.translation import Translator
from seqassist.engine.translation.checks import CHECKS, ConsistencyChecker
from seqassist.engine.translation.checks.base import LITERAL_MARKER
from seqassist.engine.translation.document import ParsedDocument
from seqassist.engine.translation.preprocessing.masking import MaskedSentence, locate_literals
from seqassist.engine.translation.preprocessing.normalization import (
    REWORDING_RULES,
    SUBSTITUTION_RULES,
    normalize_sentence,
)
from seqassist.engine.translation.preprocessing.segmentation import find_segments

MIN_FIRED_SENTENCES = 3
MAX_FALSE_ALARM_RATE = 0.05
MIN_FIRE_TO_FALSE_ALARM_RATIO = 2  # At 2, at least half of the flagged translations are expected to be errors.
MAX_RETRANSLATED_SENTENCES = 40
_DIGITS_PATTERN = re.compile(r"\d[\d.,:]*")


class Pair(NamedTuple):
    """An English sentence and its reference translation."""

    english: str
    reference: str


class Ablation(NamedTuple):
    """The effect of one rule on the sentences where it fires."""

    chrf_with_rule: float
    chrf_without_rule: float
    better_count: int
    worse_count: int

    def format_cells(self) -> str:
        """Return the fields as cells of a Markdown table."""
        return f"{self.chrf_with_rule:.1f} | {self.chrf_without_rule:.1f} | {self.better_count} / {self.worse_count}"


@cache
def mask_source(english: str) -> MaskedSentence | None:
    """Return `english` as the rewording rules receive it, or None unless it is exactly one segment."""
    sentences = ParsedDocument(english, ProseParser(MixedText())).get_texts()
    segments = [segment for sentence in sentences for segment in find_segments(sentence)]
    return segments[0].sentence if len(segments) == 1 else None


@cache
def build_checker(english: str) -> ConsistencyChecker:
    """Return the checker that the translator uses for `english`."""
    source = mask_source(english)
    return ConsistencyChecker(normalize_sentence(source).edited.get_text_segments() if source else [])


@cache
def find_violated_rules(english: str, japanese: str) -> set[str]:
    """Return the names of the checks that `japanese` fails as a translation of `english`."""
    target = MaskedSentence(japanese, locate_literals(mask_source(english).literals, japanese), is_japanese=True)
    violations = build_checker(english).find_violations(" ".join(target.get_text_segments()))
    return {violation.rule_name for violation in violations}


def is_check_applicable(name: str, pair: Pair) -> bool:
    """Return whether the check `name` applies to the English of `pair`."""
    return bool(mask_source(pair.english)) and name in build_checker(pair.english).rule_names


def is_reworded(name: str, pair: Pair) -> bool:
    """Return whether the rewording rule `name` changes the English of `pair`."""
    rule = SUBSTITUTION_RULES.get(name)
    if not (any(rule.find_edits(pair.english)) if rule else pair.english.isupper()):
        return False
    source = mask_source(pair.english)
    return bool(source) and normalize_sentence(source).edited.text != normalize_sentence(source, [name]).edited.text


def select_check_pairs(pairs: Sequence[Pair], pair_count: int) -> dict[str, list[Pair]]:
    """Return the first `pair_count` of `pairs` to which each check applies."""
    # Masking every sentence is slow, so a first pass masks only digits.
    approximate_sources = [_DIGITS_PATTERN.sub(f" {LITERAL_MARKER} ", pair.english) for pair in pairs]
    selected_pairs = {}
    for name, check in CHECKS.items():
        candidates = (pair for pair, source in zip(pairs, approximate_sources, strict=True) if check(source))
        selected_pairs[name] = list(
            islice((pair for pair in candidates if is_check_applicable(name, pair)), pair_count)
        )
    return selected_pairs


def translate_pairs(pairs: Sequence[Pair], disabled_rules: Collection[str]) -> list[str]:
    """Translate the English of `pairs` without `disabled_rules`."""
    translator = Translator(threads=1, disabled_rules=disabled_rules)
    return [result.translation for result in translator.translate_all([pair.english for pair in pairs])]


def ablate_rule(name: str, pairs: Sequence[Pair], log: Callable[[str], object]) -> Ablation | None:
    """Translate `pairs` with all rules and without the rule `name`, and `log` each difference."""
    if not pairs:
        return None
    with_rule = translate_pairs(pairs, [])
    without_rule = translate_pairs(pairs, [name])
    differences = []
    for pair, enabled, disabled in zip(pairs, with_rule, without_rule, strict=True):
        if enabled != disabled:
            differences.append(compute_chrf([enabled], [pair.reference]) - compute_chrf([disabled], [pair.reference]))
            log("\t".join([name, *pair, enabled, disabled]))
    references = [pair.reference for pair in pairs]
    return Ablation(
        compute_chrf(with_rule, references),
        compute_chrf(without_rule, references),
        sum(difference > 0 for difference in differences),
        sum(difference < 0 for difference in differences),
    )


def format_ratio(count: int, total: int) -> str:
    """Return `count` of `total` with its percentage."""
    return f"{count} / {total} ({count / max(1, total):.1%})"


def report_checks(pairs: Sequence[Pair], reference_count: int, sentence_count: int, log: Callable[[str], object]):
    """Print a row for each check, from `reference_count` references and `sentence_count` translations per check."""
    selected_pairs = select_check_pairs(pairs, reference_count)
    reference_pool = dict.fromkeys(pair for selection in selected_pairs.values() for pair in selection)
    source_pool = list(
        dict.fromkeys(pair for selection in selected_pairs.values() for pair in selection[:sentence_count])
    )
    unchecked_outputs = dict(zip(source_pool, translate_pairs(source_pool, CHECKS), strict=True))
    print(f"{len(reference_pool):,} references, {len(source_pool):,} translations\n")
    print("| Check | Fires | False alarms | chrF with | chrF without | Better / worse | Pays |\n" + "|---" * 7 + "|")
    for name in CHECKS:
        references = [pair for pair in reference_pool if is_check_applicable(name, pair)]
        false_alarm_count = sum(name in find_violated_rules(*pair) for pair in references)
        sources = [pair for pair in source_pool if is_check_applicable(name, pair)]
        fired = [pair for pair in sources if name in find_violated_rules(pair.english, unchecked_outputs[pair])]
        ablation = ablate_rule(name, fired[:MAX_RETRANSLATED_SENTENCES], log)
        false_alarm_rate = false_alarm_count / max(1, len(references))
        pays = len(fired) >= MIN_FIRED_SENTENCES and false_alarm_rate <= MAX_FALSE_ALARM_RATE
        pays = pays and (
            ablation.chrf_with_rule > ablation.chrf_without_rule
            or len(fired) / len(sources) >= MIN_FIRE_TO_FALSE_ALARM_RATIO * false_alarm_rate
        )
        print(
            f"| `{name}` | {format_ratio(len(fired), len(sources))} "
            f"| {format_ratio(false_alarm_count, len(references))} "
            f"| {ablation.format_cells() if ablation else '- | - | -'} | {'yes' if pays else 'no'} |",
            flush=True,
        )


def report_rewording_rules(pairs: Sequence[Pair], log: Callable[[str], object]):
    """Print a row for each rewording rule. A false alarm is a sentence whose chrF the rule lowers."""
    print("\n| Rewording rule | Fires | chrF with | chrF without | Better / worse | Pays |\n" + "|---" * 6 + "|")
    for name in REWORDING_RULES:
        fired = [pair for pair in pairs if is_reworded(name, pair)]
        ablation = ablate_rule(name, fired[:MAX_RETRANSLATED_SENTENCES], log)
        pays = len(fired) >= MIN_FIRED_SENTENCES and ablation.chrf_with_rule > ablation.chrf_without_rule
        cells = ablation.format_cells() if ablation else "- | - | -"
        print(f"| `{name}` | {len(fired)} | {cells} | {'yes' if pays else 'no'} |", flush=True)


def main() -> None:
    """Parse the command line and print both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pair_files", nargs="+", type=Path)
    parser.add_argument("--max-characters", type=int, default=110, help="skip longer English sentences")
    parser.add_argument("--references", type=int, default=200, help="references to select for each check")
    parser.add_argument("--sentences", type=int, default=80, help="sentences to translate for each check")
    parser.add_argument("--differences", type=Path, help="write each translation that a rule changes to this TSV file")
    arguments = parser.parse_args()
    references = dict(load_pairs(arguments.pair_files))
    pairs = [Pair(*pair) for pair in references.items() if len(pair[0]) <= arguments.max_characters]
    random.Random(0).shuffle(pairs)
    print(f"{len(pairs):,} pairs", flush=True)
    difference_lines: list[str] = []
    report_checks(pairs, arguments.references, arguments.sentences, difference_lines.append)
    report_rewording_rules(pairs, difference_lines.append)
    if arguments.differences:
        arguments.differences.write_text("".join(f"{line}\n" for line in difference_lines), encoding="utf-8")


if __name__ == "__main__":
    main()
