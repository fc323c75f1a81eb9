"""`calibrate`, and its parts: the constants, the two kinds of evidence, and the fit that joins them."""

from carom.solvers.calibrate.solve import Calibration, calibrate

__all__ = ["Calibration", "calibrate"]
