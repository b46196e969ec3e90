"""Annotating texts in bulk, for ``nlpext annotate`` and the server."""
