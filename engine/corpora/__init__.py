"""Reads training and evaluation files: documents for completion, sentence pairs for translation."""

from seqassist.engine.corpora.table_reader import split_pair

__all__ = ["split_pair"]
