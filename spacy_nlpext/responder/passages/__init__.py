"""Answering from documents: splitting them into passages, and finding the one that answers."""
