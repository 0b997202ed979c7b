"""Half-open spans of code points."""

from collections.abc import Iterable

Span = tuple[int, int]


def shift_spans(spans: Iterable[Span], distance: int) -> list[Span]:
    """Return `spans` with `distance` added to each offset."""
    return [(start + distance, end + distance) for start, end in spans]


def merge_spans(spans: Iterable[Span], *, join_adjacent: bool = True) -> list[Span]:
    """Return `spans` sorted, with overlapping ones merged. `join_adjacent` also merges spans that only touch."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1] + join_adjacent:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
