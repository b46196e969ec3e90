"""Scores and comparisons that `nlpext evaluate` does not give."""
