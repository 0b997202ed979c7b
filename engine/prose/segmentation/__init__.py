"""Splits text into paragraphs, inline markup and sentences, independently of its format."""
