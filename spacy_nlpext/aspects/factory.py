"""The names that this folder registers with spaCy."""
