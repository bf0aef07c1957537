"""clinspan inside spaCy, pandas and Spark."""
