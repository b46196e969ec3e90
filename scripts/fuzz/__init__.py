"""Feeds the readers damaged files and stored models."""
