"""Large piles, which trade a bounded overlap for speed. `step` has the outline."""
