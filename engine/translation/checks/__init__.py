"""Named consistency checks between a source sentence and its translation."""

from seqassist.engine.translation.checks.consistency import CHECKS, ConsistencyChecker, Violation

__all__ = ["CHECKS", "ConsistencyChecker", "Violation"]
