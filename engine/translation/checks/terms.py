"""Checks on individual terms, which are defined in `assets/translation-rules/terms.toml`."""

import re
import tomllib
from dataclasses import dataclass
from unicodedata import normalize

from seqassist.engine.filesystem.asset_paths import ASSETS_DIRECTORY
from seqassist.engine.text.lexicon import CARDINALS
from seqassist.engine.translation.checks.base import LITERAL_MARKER, Check, ViolationPredicate

_SMALL_CARDINAL_REGEX = "|".join(word for word, value in CARDINALS.items() if 1 <= value <= 10)
_BEFORE_AMOUNT_REGEX = rf"(?= +(?:[$€£¥] +)?(?:{LITERAL_MARKER}|{_SMALL_CARDINAL_REGEX}|half)\b)"


def _contains_pattern(target: str, regex: str) -> bool:
    """Return whether `regex` occurs in `target` after NFKC normalization, which folds full-width forms."""
    return bool(re.search(regex, normalize("NFKC", target)))


@dataclass(frozen=True)
class RequiredTerm:
    """A source that matches `source_pattern` needs a translation that matches the regular expression `target`."""

    source_pattern: re.Pattern[str]
    target: str

    def build_predicate(self, source: str) -> ViolationPredicate | None:
        """Return the predicate for `source`, or None if it lacks the term."""
        match = self.source_pattern.search(source)
        if not match:
            return None
        # English that is copied, as in a product name, keeps its meaning.
        regex = f"{self.target}|(?i:{re.escape(match[0].split()[-1])})"
        return lambda target: not _contains_pattern(target, regex)


@dataclass(frozen=True)
class ForbiddenTerm:
    """A source that matches `source_pattern` must not have a translation that matches `target`."""

    source_pattern: re.Pattern[str]
    target: str
    exception: str  # A regular expression for other English that would account for `target`.

    def build_predicate(self, source: str) -> ViolationPredicate | None:
        """Return the predicate for `source`, or None if it lacks the term or matches `exception`."""
        if not self.source_pattern.search(source) or re.search(self.exception, source, re.IGNORECASE):
            return None
        return lambda target: _contains_pattern(target, self.target)


def _compile_source_pattern(regex: str) -> re.Pattern[str]:
    return re.compile(regex.replace("{before_amount}", _BEFORE_AMOUNT_REGEX), re.IGNORECASE)


def load_term_checks() -> dict[str, Check]:
    """Read the term table and return its checks by name."""
    tables = tomllib.loads((ASSETS_DIRECTORY / "translation-rules" / "terms.toml").read_text(encoding="utf-8"))
    return {
        name: term_class(_compile_source_pattern(fields.pop("source")), **fields).build_predicate
        for kind, term_class in {"required": RequiredTerm, "forbidden": ForbiddenTerm}.items()
        for name, fields in tables.get(kind, {}).items()
    }
