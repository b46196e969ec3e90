"""Rebuilds the models and tables that the package holds."""
