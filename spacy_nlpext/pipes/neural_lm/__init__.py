"""Scores from a pretrained language model."""
