"""Searching trees with Tregex patterns (Levy and Andrew, 2006)."""
