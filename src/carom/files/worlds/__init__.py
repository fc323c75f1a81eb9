"""Scene files written by hand, and saved worlds."""
