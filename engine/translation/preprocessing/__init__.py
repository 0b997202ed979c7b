"""Segments, literals, placeholders and normalization of the source."""
