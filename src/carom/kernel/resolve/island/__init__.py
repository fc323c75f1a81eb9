"""Lasting contact that one support can't describe: corners, gutters, stacks and heaps.

Balls that press on each other form an island, which takes short parabolic steps of its own. A step passes impacts on
from ball to ball, stops what still closes with one impulse, and finds the steady forces that keep every gap open. It is
Moreau and Jean's time stepping with trapezoidal positions, so it is exact for steady forces, and does no work at an
elastic contact. From rest, Anitescu's convex form of the problem first finds forces that hold all still, if any do.

Jean 1999, "The non-smooth contact dynamics method", Comput. Methods Appl. Mech. Eng. 177.
Anitescu 2006, "Optimization-based simulation of nonsmooth rigid multibody dynamics", Math. Program. 105.
Young 1954, "Iterative methods for solving partial difference equations of elliptic type", Trans. Am. Math. Soc. 76.
Motzkin and Schoenberg 1954, "The relaxation method for linear inequalities", Can. J. Math. 6.
"""
