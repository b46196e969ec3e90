"""Building the ready pipelines in ``pipelines/``."""
