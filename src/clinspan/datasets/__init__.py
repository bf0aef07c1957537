"""Fetch and check corpora."""
