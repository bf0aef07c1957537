"""Look over a corpus and its term lists before anyone trains."""
