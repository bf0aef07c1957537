"""The page on which a clinician tries notes and terms."""
