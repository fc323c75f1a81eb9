"""Tables of launches, and the batch that simulates them."""
