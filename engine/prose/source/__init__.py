"""Finds the comments, docstrings and strings of source code."""
