"""Makes the next piece of one ball's motion: in the air, or on one support."""
