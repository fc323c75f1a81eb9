"""Readers and writers: tracks, launch tables, scenes and saved worlds."""
