"""Semantic dependency graphs."""
