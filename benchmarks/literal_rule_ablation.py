"""Measure each literal rule of the bundled translator on files of sentence pairs.

For each rule, it prints how often the rule fires and how often the reference lacks the literal. It then translates a
sample with and without the rule. docs/translation-rules.md describes the method.
"""

import argparse
import random
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from unittest.mock import patch

from translation_rule_ablation import Pair, format_ratio

from seqassist.engine.evaluation import compute_chrf, load_pairs
from seqassist.engine.translation import Translator
from seqassist.engine.translation.preprocessing.literals import COPY_RULES, NUMBER_RULES, Literal, find_literals


def disable_rule(name: str):
    """Return a context manager in which the rule `name` finds nothing."""
    return patch.dict(COPY_RULES if name in COPY_RULES else NUMBER_RULES, {name: lambda text: ()})


def find_added_literals(name: str, english: str) -> list[Literal]:
    """Return the literals of `english` that exist only with the rule `name`."""
    if not any((COPY_RULES | NUMBER_RULES)[name](english)):
        return []
    with disable_rule(name):
        other_spans = {(literal.start, literal.end) for literal in find_literals(english)}
    return [literal for literal in find_literals(english) if (literal.start, literal.end) not in other_spans]


def normalize_text(text: str) -> str:
    """Return `text` in NFKC without spaces, and with 数 for its synonym 何."""
    return "".join(unicodedata.normalize("NFKC", text).split()).replace("何", "数")


def contains_literals(japanese: str, literals: Iterable[Literal]) -> bool:
    """Return whether `japanese` has each of `literals`. For a time, its numbers and its zone are enough."""
    return all(
        normalize_text(part) in normalize_text(japanese)
        for literal in literals
        for part in (
            re.findall(r"[1-9]\d*|[A-Za-z]+", literal.text)
            if literal.rule_name == "clock-time"
            else [literal.text.rstrip(".,")]
        )
    )


def translate_pairs(translator: Translator, pairs: Sequence[Pair]) -> list[str]:
    """Return the translation of the English of each of `pairs`."""
    return [result.translation for result in translator.translate_sentences([pair.english for pair in pairs])]


def report_rule(
    name: str,
    pairs: Sequence[Pair],
    translator: Translator,
    arguments: argparse.Namespace,
    log: Callable[[str], object],
) -> None:
    """Print the row for the rule `name`, and `log` the translations of its sample."""
    literals = {pair: added for pair in pairs if (added := find_added_literals(name, pair.english))}
    false_alarm_count = sum(not contains_literals(pair.reference, added) for pair, added in literals.items())
    sample = [pair for pair in literals if len(pair.english) <= arguments.max_characters][: arguments.sentences]
    cells = [f"`{name}`", format_ratio(false_alarm_count, len(literals)), str(len(sample))]
    with_rule = translate_pairs(translator, sample)
    with disable_rule(name):
        without_rule = translate_pairs(translator, sample)
    for outputs in (with_rule, without_rule):
        cells.append(str(sum(map(contains_literals, outputs, [literals[pair] for pair in sample], strict=True))))
    for outputs in (with_rule, without_rule):
        cells.append(f"{compute_chrf(outputs, [pair.reference for pair in sample]):.1f}" if sample else "-")
    print(f"| {' | '.join(cells)} |", flush=True)
    for pair, enabled, disabled in zip(sample, with_rule, without_rule, strict=True):
        log("\t".join([name, *pair, enabled, disabled]))


def main() -> None:
    """Parse the command line and print the table."""
    rule_names = [*COPY_RULES, *NUMBER_RULES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pair_files", nargs="+", type=Path)
    parser.add_argument("--rules", nargs="+", choices=rule_names, default=rule_names)
    parser.add_argument("--max-characters", type=int, default=140, help="do not translate longer English sentences")
    parser.add_argument("--sentences", type=int, default=15, help="sentences to translate for each rule")
    parser.add_argument("--translations", type=Path, help="write the translations of each sample to this TSV file")
    arguments = parser.parse_args()
    pairs = [Pair(*pair) for pair in dict(load_pairs(arguments.pair_files)).items()]
    random.Random(0).shuffle(pairs)
    print(f"{len(pairs):,} pairs\n")
    print("| Rule | False alarms | Translated | Kept with | Kept without | chrF with | chrF without |")
    print("|---" * 7 + "|")
    translator = Translator(threads=1)
    lines: list[str] = []
    for name in arguments.rules:
        report_rule(name, pairs, translator, arguments, lines.append)
    if arguments.translations:
        arguments.translations.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
