"""Named entities, on spaCy's recogniser."""
