"""Word senses."""
