"""The command: a thin face over the Python API."""
