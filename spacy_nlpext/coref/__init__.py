"""Coreference: which mentions name the same thing."""
