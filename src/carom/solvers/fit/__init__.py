"""`fit`, and its parts: the points, the unknowns, first guesses, the descent, the search and the report."""

from carom.solvers.fit.solve import Fit, fit

__all__ = ["Fit", "fit"]
