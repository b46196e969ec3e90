"""Tags, lemmas and dependencies, on spaCy's own components."""
