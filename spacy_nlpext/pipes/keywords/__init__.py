"""TF-IDF weights, top terms and similarity."""
