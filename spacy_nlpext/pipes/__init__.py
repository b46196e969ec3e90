"""The pipes that need no labelled data."""
