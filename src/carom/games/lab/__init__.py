"""The Lab: guess, watch, and read the answer."""
