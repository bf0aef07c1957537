"""Assertion and sections."""
