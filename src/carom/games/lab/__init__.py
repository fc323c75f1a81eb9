"""The Lab: thrown balls, side by side."""
