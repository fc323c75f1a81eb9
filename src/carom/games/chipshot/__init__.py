"""Chipshot: lob the keeper."""
