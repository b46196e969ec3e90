"""Sentiment and topics."""
