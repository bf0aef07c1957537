"""Run a model over millions of notes. The parent reads and writes in order, and workers tag and encode.

Only `job` and `fingerprint` import the tagger, so the parent of worker processes does not load it.
"""
