"""`fit`, and its parts: the points, the unknowns, first guesses, the descent, the search and the report."""

from carom.solvers.fit.bounces import Rebound
from carom.solvers.fit.prediction import Prediction
from carom.solvers.fit.result import Fit
from carom.solvers.fit.solve import fit

__all__ = ["Fit", "Prediction", "Rebound", "fit"]
