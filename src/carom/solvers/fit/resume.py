"""Goes on from an earlier fit of the same flight, as when a tracker adds points, with no search."""

from carom.engine.shot import Shot
from carom.solvers.fit.chart import Chart
from carom.solvers.fit.descent import FOLLOW, HARMLESS_RUN, REACH, SETTLE, SIFT, Candidate, attempt, descend
from carom.solvers.fit.points import Points
from carom.solvers.fit.unknowns import GROUND_HEIGHT, HEIGHT, POSITION, SPIN, VELOCITY, Unknowns

_MOST_GROWTH = 2.0
"""Of the noise. If it grows more, the earlier fit was of a part that misled."""
_FEWEST_POINTS = 7


def resumed(
    earlier: Candidate, shot: Shot, unknowns: Unknowns, points: Points, *, ground_may_move: bool
) -> Candidate | None:
    """The minimum near the earlier fit, whose motion is `shot`. None if that doesn't explain the points."""
    before, lapse = earlier.unknowns, points.start_time - earlier.points.start_time
    same = (before.seen == points.seen).all() and (before.ball, before.scene) == (unknowns.ball, unknowns.scene)
    same = same and (earlier.points.positions[0] == points.positions[0])[~points.seen].all()
    if not same or not 0 <= lapse < earlier.points.times[-1] or len(earlier.points) < _FEWEST_POINTS:
        return None
    free_ground = ground_may_move and "ground_height" in before.extras
    grounded = before.grounded if ground_may_move else unknowns.grounded
    if free_ground or before.supported or grounded != unknowns.grounded:
        unknowns = unknowns.varied(grounded=grounded, free_ground=free_ground, supported=before.supported)
    values = unknowns.centre.copy()
    values[unknowns.free] = earlier.values[unknowns.free]
    values[: SPIN.start] = earlier.values[: SPIN.start]
    if lapse:
        state, turning = shot.at(lapse), unknowns.free[(unknowns.free >= SPIN.start) & (unknowns.free < SPIN.stop)]
        values[POSITION], values[VELOCITY], values[turning] = (
            state.position,
            state.velocity,
            state.spin[turning - SPIN.start],
        )
        values[HEIGHT] -= values[GROUND_HEIGHT]
    chart = earlier.chart
    if not lapse and (chart is None or not chart.serves(unknowns, values, points)):
        chart = Chart(unknowns, values, points)
    guess: Candidate | None
    if before.grounded and grounded and (values == earlier.values).all() and points.times[-1] < shot.end.time:
        guess = Candidate(unknowns, points, values, shot.sample(points.times).position, chart)
    elif (guess := attempt(unknowns, points, values, chart)) is None:
        return None
    for efforts in ((FOLLOW,), (REACH, SIFT, SETTLE)):
        if explains(candidate := descend(guess, *efforts), earlier):
            return candidate
    return None


def explains(candidate: Candidate, earlier: Candidate) -> bool:
    """Outliers at the end, or a new pattern in the residuals, may be a bounce that only a search can find."""
    follows = candidate.inliers[-1] and candidate.longest_stray <= max(earlier.longest_stray, HARMLESS_RUN)
    if candidate.redundancy > earlier.redundancy == 1:
        return False
    return bool(follows and candidate.robust_noise() < _MOST_GROWTH * earlier.robust_noise())
