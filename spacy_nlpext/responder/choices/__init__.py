"""Ranking the choices of a multiple-choice question."""
