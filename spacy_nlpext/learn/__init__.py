"""Models and training helpers that components share. Imports neither spaCy, thinc nor torch."""
