"""Finds when a piece of motion meets something, or leaves it."""
