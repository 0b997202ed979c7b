"""Lossless subword tokenizers."""
