"""The tolerances and budgets that several modules share, each with its unit and its reason."""

# Stepping

LONGEST_STEP = 100.0
"""s. Keeps a quintic well conditioned when the forces have become steady."""
STILL = 1e-10
"""m/s. A smaller speed or slip is rounding error."""

# Nearest points on curves

FOOT_PRECISION, MOST_FOOT_STEPS = 1e-10, 60
"""Newton's method for the nearest point stops at a step of this share of a span, or of the distance and a cell."""
FOCUS = 1e-6
"""A point is taken to be no nearer to a centre of curvature than this share of the radius."""
EXACT_WITHIN = 1.25
"""Radii. Further from a terrain, a bound on the distance will do."""

# Seams

SEAM_ANGLE = 0.25
"""rad. Facets whose normals differ by less are taken for a curve. A ring of 26 sides is one."""
LEVEL_SEAM = 0.02
"""rad. The same between any other solids."""

# Detection

ROUNDING = 1e-13
"""A part of a vector that is smaller than this share of the whole is rounding error."""
TINY = 1e-150
"""Negligible in any unit, yet its square is a number. It keeps quotients finite and products above zero."""
HUGE = 1e100
"""Beyond any force or distance, yet its square is a number."""
NOISE_SPEED = 1e-12
"""m/s. Closing slower than this moves under 4 nm in an hour, and is no approach."""
SLACK = 1e-10
"""Radii. A path must go this far in to count as a hit, so that seams and exact grazes don't."""
FACE_MARGIN = 1e-7
"""Radii. A ball leaves a face this far past its edge, which puts it clearly on the next face."""
ROOT_PRECISION = 1e-8
"""Root finding stops at a step of this share of the window. What remains is its square."""
MOST_ROOT_STEPS = 200
"""Steps toward one root. A graze, the slowest case, halves the distance in each."""
LEAST_STRIDE = 0.02
"""Radii. The shortest stride toward a concave or turning shape, which may hide a graze of 5e-5 radii."""
MOST_STRIDES, MOST_STILL_STRIDES = 256, 1_000_000
"""In one look ahead. A ball at rest has more, so that it can see a whole turn and need never look again."""
LEAST_LOOK = 0.25
"""Radii. The shortest look ahead of a ball among many shapes."""
PASSING_DEPTH = 1e-3
"""Radii. A ball that is deeper in a one-way solid is passing through it."""
SAME_GAP = 1e-9
"""Radii. Hits that differ by less come together."""
LOOK_AHEAD = 1e6
"""s. Stands in for for ever, so that bounds stay finite."""
START_OVERLAP = 1e-5
"""Radii. A start may overlap by this much, because people round the positions that they type."""

# Impacts and lasting contact

SETTLE_HEIGHT = 1e-7
"""Radii. A rebound that would rise less against the pressing force ends a chain of bounces."""
LEVEL = 1e-6
"""rad. A hit within this angle of the support's plane is level."""
SKIN = 1e-3
"""Radii. Within this gap, an island's solver looks after a contact in place of the event search."""

MOST_OVERLAP = 0.04
"""Radii. No step lets a ball of a heap sink deeper."""
MOST_TRAVEL = 0.7
"""Radii. No ball goes further in its island's step, so that a leash can hold all of its path."""

# Budgets

ENDLESS_AFTER = 3600.0
"""s. Motion that is asked to run to rest or landing, and goes on for longer, is endless."""
SHOT_BUDGET = 100_000
"""Units of work, each about one piece or event, for a shot with no set end."""
TIMED_BUDGET = 500_000
"""The same for a shot or a call to a world with a set end."""
MOST_BUDGET = 10_000_000
"""Bounds the memory that one call's events take."""
VISITS_PER_WORK = 150
"""A solver's updates of one row or tether that count as a unit."""
WORK_SLICE = 20_000
"""Work after which a kernel returns to Python, so that Ctrl-C is seen."""

# Indices

SMALLEST_CELL = 3.0
"""Largest radii. Two balls, their skin and two margins fit in one cell."""
MOST_OVERSIZE = 64
"""Balls that may be too large for a cell. Every search looks at each of them."""
