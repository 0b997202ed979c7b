"""The registry of checks, and the checker that applies them to the translations of one sentence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seqassist.engine.translation.checks.base import LITERAL_MARKER, Check
from seqassist.engine.translation.checks.negation import (
    build_added_negation_predicate,
    build_dropped_negation_predicate,
)
from seqassist.engine.translation.checks.terms import load_term_checks

CHECKS: dict[str, Check] = {
    "dropped-negation": build_dropped_negation_predicate,
    "added-negation": build_added_negation_predicate,
    **load_term_checks(),
}


@dataclass(frozen=True)
class Violation:
    """A failed check. `rule_name` is its key in `CHECKS`."""

    rule_name: str


class ConsistencyChecker:
    """The checks that apply to one source sentence."""

    def __init__(self, source_segments: Sequence[str], disabled_rules: Collection[str] = ()) -> None:
        """Select the checks for `source_segments`, the text around the literals, except those in `disabled_rules`."""
        source = f" {LITERAL_MARKER} ".join(source_segments)
        self._predicates = {
            name: predicate
            for name, check in CHECKS.items()
            if name not in disabled_rules and (predicate := check(source))
        }

    @property
    def rule_names(self) -> list[str]:
        """The names of the checks that apply to the source."""
        return list(self._predicates)

    def find_violations(self, target: str) -> list[Violation]:
        """Return the checks that `target` fails. `target` is a translation with a space in place of each literal."""
        return [Violation(name) for name, is_violated in self._predicates.items() if is_violated(target)]
