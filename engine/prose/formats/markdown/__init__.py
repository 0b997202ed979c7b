"""Finds the prose in Markdown and MDX."""
