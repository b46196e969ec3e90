"""Errors, storage, kernels, tries, hash tables and threads. Imports no spaCy, thinc or torch."""
