"""The ways in which users talk to an assistant."""
