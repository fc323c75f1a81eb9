"""`aim` and `farthest`, in solve.py: the question, the flights that answer it, and the searches among them."""
