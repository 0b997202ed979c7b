"""The records that the readers of sentence pairs yield."""

from typing import NamedTuple


class SentencePair(NamedTuple):
    """An English text and its Japanese translation."""

    english: str
    japanese: str


class RawPair(NamedTuple):
    """A pair as its file stores it, before validation. `location` names the file and line for error messages."""

    location: str
    english: str
    japanese: str
