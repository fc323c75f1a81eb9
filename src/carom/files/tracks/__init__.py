"""Tracks: where a ball was seen, and when."""
