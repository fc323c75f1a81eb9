"""Every tolerance and budget of the engine, with its unit and its reason."""

# Stepping

ERROR_HORIZON = 2.0
"""s. A step's error in velocity counts as the distance that it grows to in this time."""
SMOOTH_CAUTION = (0.2, 0.07)
"""The share of the tolerance that one step may use, and the weight of its defect. Chosen so that the worst
of many random flights is within half the tolerance."""
KINKED_CAUTION = (0.07, 0.25)
"""The same for forces with kinks: tables, steady lift and friction."""
AXIS_CAUTION = 20.0
"""How much more an error counts in a step in which the direction of lift swings by over 60 degrees."""
BOUNCING_SHARE = 0.02
"""The share of a batch's tolerance for its flights if it goes past the landing, as bounces multiply errors."""
LONGEST_STEP = 100.0
"""s. Keeps a quintic well conditioned when the forces have become steady."""
MOST_ATTEMPTS = 60
"""Each failed attempt shortens the step, by up to ten times, so this covers any valid input."""
LIFT_FADE = 0.01
"""rad. Lift fades within this angle of the spin axis, where its direction is undefined."""
STOP_APPROACH = 0.8
"""A step covers this share of the time until slip or roll stops, where friction is not smooth."""
STOP_TIME = 1e-5
"""s. The last stretch before that stop is one parabola."""
STOP_SPEED = 0.01
"""m/s. Above this, a stop that seems near is only strong drag."""
CREEP_SPEED, CREEP_ASIDE = 1e-3, 1e-5
"""m/s. Where a pull about matches friction, a slower slip or roll that strays less from the pull is taken to
follow it. Its own direction would answer too quickly for any step."""
CREEP_STEP = 0.01
"""s. The longest step of such a slip in air, so that its end is seen."""
STILL = 1e-10
"""m/s. A smaller speed or slip is rounding error."""

# Detection

ROUNDING = 1e-13
"""A part of a vector that is smaller than this share of the whole is rounding error."""
TINY = 1e-150
"""Negligible in any unit, yet its square is a number. It keeps quotients finite and products above zero."""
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
LOOK_AHEAD = 1e6
"""s. Stands in for for ever, so that bounds stay finite."""
START_OVERLAP = 1e-5
"""Radii. A start may overlap by this much, because people round the positions that they type."""

# Lasting contact

SETTLE_HEIGHT = 1e-8
"""m. A rebound that would rise less against the pressing force ends a chain of bounces."""
CROWD_SETTLE_HEIGHT = 1e-3
"""Radii. The same within a crowd, where each impact would set off many more."""
HOP_HEIGHT = 0.02
"""Radii. Friction in a level hit must throw a ball higher than this to lift it off its support."""
LEVEL = 1e-6
"""rad. A hit within this angle of the support's plane is level."""
STEEP = 0.87
"""Sine of 60 degrees. A steeper hit on a supported ball passes on as a bounce from the support."""
HELD_PASSES = 12
"""Passes of the impulse law when a support couples its normal and tangential parts."""
SKIN = 1e-3
"""Radii. Within this gap, a crowd's solver looks after a contact in place of the event search."""
SHADOW = 1e-9
"""Radii. A contact point less than this above a touched face is part of that face."""
CROWD_STEP = 2e-3
"""s. The longest step of a crowd. A change from slide to roll inside it costs about a micrometre."""
CROWD_TURN = 3e-4
"""rad. How far a lone ball's normal may turn in a step, which is about its relative error."""
CROWD_MOST_TURN = 0.03
"""rad. The same for a large crowd. The gap that a step opens, half its square, stays in the skin."""
CROWD_TRAVEL = 0.25
"""Radii. The most travel in a step over a shape that has edges."""
SOLVER_PRECISION = 1e-11
"""m/s. The crowd solver stops when no contact changes by more."""
SOLVER_VISITS = 2000
"""After this many visits to contacts it settles for SOLVER_DRIFT, as the next step starts from these forces."""
CALM_SPEED, CALM_PASSES = 0.5, 40
"""A crowd slower than this many radii a second gets at least so many passes, to bring it to rest."""
SOLVER_DRIFT = 2e-7
"""Radii. How far an unconverged contact may sink in a step."""
LIVELY_SHARE, LIVELY_DRIFT = 1e-3, 3e-6
"""In a crowd that moves, contacts may close at this share of its top speed, up to these radii in a step."""
MOST_SOLVER_PASSES = 3000
"""Contacts that still conflict after this many passes can't all hold."""
SQUEEZE = 0.01
"""A moving solid stops when a contact still closes at this share of its speed after the last pass."""
DEEPEST = 1e-4
"""Radii. A deeper overlap is pushed out. A shallower one is left, since pushing adds energy."""
PUSH_OUT = 0.2
"""The share of that excess which is pushed out in a step."""
REST_SPEED = 1e-6
"""m/s. A crowd that stays slower than this through a whole step is at rest."""
PILE_REST_SPEED, PILE_FROM = 5e-4, 4
"""Radii a second. The same for a pile of this many balls or more, in which unconverged passes leave a tremor."""
TREMOR_SPEED, TREMOR_TIME = 4e-4, 0.5
"""m/s and s. A crowd whose passes don't converge, as in a shallow dimple, is at rest once it has been slower for
that long. On Earth such a speed would lift a ball by less than SETTLE_HEIGHT."""
JAM_IMPACTS = 64
"""A ball that is passed back and forth this often without leaving its jam zone is jammed."""
JAM_ZONE = 1e-3
"""Radii."""
SQUEEZE_ZONE = 0.05
"""Radii. The jam zone beside a moving solid, which would otherwise speed the ball up without end."""
CASCADE_SWEEPS = 8
"""Sweeps that carry an impact through a crowd before the rest of it is absorbed."""
MOST_CASCADE_EVENTS = 512
"""Impacts in one such cascade."""
QUIET_SPEED = 1e-9
"""m/s. A slower impact is resolved but not reported."""

# Budgets

ENDLESS_AFTER = 3600.0
"""s. Motion that is asked to run to rest or landing, and goes on for longer, is endless."""
SHOT_BUDGET = 100_000
"""Units of work, each about one piece or event, for a shot with no set end."""
TIMED_BUDGET = 500_000
"""The same for a shot or a call to a world with a set end."""
BUDGET_PER_BALL = 100_000
"""What each ball in a world adds to either."""
MOST_BUDGET = 10_000_000
"""Bounds the memory that one call's events take."""
WORK_SLICE = 20_000
"""Work after which a kernel returns to Python, so that Ctrl-C is seen."""

# Indices

GRID_FROM = 40
"""Balls. With fewer, testing every pair's bounds is quicker than a grid."""
CELL_MARGIN = 0.1
"""Cells. How far a ball may stray outside its cell, so that it never chatters on a boundary."""
SMALLEST_CELL = 3.0
"""Largest radii. Two balls, their skin and two margins fit in one cell."""
