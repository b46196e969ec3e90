"""Aspects of a review, with their polarity and opinion words."""
