"""The sentiment of whole sentences."""
