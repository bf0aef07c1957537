"""Load a model and tag."""
