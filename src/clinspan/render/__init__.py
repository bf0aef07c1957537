"""Views of a tagged note."""
