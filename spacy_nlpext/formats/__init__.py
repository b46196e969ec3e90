"""Readers of the file formats that users bring. Imports neither spaCy, thinc nor torch."""
