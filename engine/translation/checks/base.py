"""The interface of a check, and the form in which it receives a sentence."""

from collections.abc import Callable

# Replaces each masked literal in the source that a check receives.
# It is a letter, so it matches \w. It is not Latin, so in the input it is masked and cannot be mistaken for a marker.
LITERAL_MARKER = "\N{SCRIPT CAPITAL L}"

# Returns whether a translation, in which a space replaces each literal, violates a check.
type ViolationPredicate = Callable[[str], bool]
# Returns the predicate for a source sentence, or None if the check does not apply to that sentence.
type Check = Callable[[str], ViolationPredicate | None]
