"""Formats whose notes are JSON objects, one a line or in an array."""
