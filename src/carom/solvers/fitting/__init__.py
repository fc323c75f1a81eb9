"""The parts of `fit`: the points, the unknowns, first guesses, the descent, the search and the report."""
