"""Tokens, sentences and the normalised view."""
