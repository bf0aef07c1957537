"""Make a model. The only package that uses torch."""
