"""Term lists and matching."""
