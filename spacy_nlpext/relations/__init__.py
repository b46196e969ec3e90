"""Labels for spans and for pairs of spans."""
