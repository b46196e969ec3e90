"""Tokens of several words."""
