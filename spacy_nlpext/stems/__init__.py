"""Word stems."""
