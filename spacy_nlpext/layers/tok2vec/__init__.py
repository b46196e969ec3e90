"""The networks that give a vector for each token, as spaCy architectures."""
