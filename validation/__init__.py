"""Calibrates the presets on measured flights, and checks them on rows that the fits did not see."""
