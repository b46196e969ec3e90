"""One small network that tags, parses and finds names, with no torch."""
