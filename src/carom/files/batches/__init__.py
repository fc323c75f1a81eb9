"""A table of launches in, the same table with results out."""
