"""Repair and unmasking of a hypothesis."""
