"""Keeps each step on a rough terrain within one cell of its spline.

The force on a rolling ball has a kink at each knot, which only many short steps could cross. Within a cell it is
smooth. So the stepper is shown one cell, continued past its sides, and the piece is cut where the contact leaves it.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.heights import Cell, cell_at, in_cells, kink_at
from carom.kernel.geometry.patch import Patch, swing_of
from carom.kernel.geometry.terrain import cell_patch, is_sheet
from carom.kernel.move.footing import placement_under
from carom.kernel.move.pieces import position_at, velocity_at
from carom.kernel.state.ball import NONE, Body
from carom.kernel.state.solids import TERRAIN, Sheet
from carom.kernel.state.world import World, shape_of
from carom.kernel.vectors import INF, Vec, norm

ROUGH = 1e-3
"""m/s. A ball keeps to cells if its speed times the kink under it is more. Below that, a step can span several."""
_OVERSHOOT = 1.05
"""A step is this much longer than the contact would take to leave at a steady speed."""
_MOST_CUTS = 4


@inlined
def _overlap(world: World) -> float:
    """Cells. A piece ends this far into the next, give or take as much. The path's error goes as the square of that."""
    return min(1e-3, math.sqrt(world.tolerance))


@inlined
def _contact_motion(sheet: Sheet, patch: Patch, position: Vec, velocity: Vec) -> tuple[Vec, Vec]:
    """Its place and velocity, in cells."""
    pace = velocity - swing_of(patch, velocity) * patch.distance
    return in_cells(sheet, position + patch.hint - sheet.corner), in_cells(sheet, pace)


@inlined
def _time_to_leave(place: float, pace: float, overlap: float) -> float:
    return (1.0 + overlap - place) / pace if pace > 0.0 else (place + overlap) / abs(pace)


@kernel
def enter_cell(world: World, body: Body, patch: Patch) -> float:
    """Choose the scratch's cell, if the ground is rough enough to need one. Returns the longest step."""
    support, piece = body.support, body.piece
    shape = shape_of(world, support.shape)
    if shape.form != TERRAIN or not is_sheet(support.feature) or placement_under(world, support).moved:
        return INF
    place, pace = _contact_motion(shape.sheet, patch, piece.position, piece.velocity)
    overlap = _overlap(world)
    ahead = Vec(overlap if pace.x > 0.0 else -overlap, overlap if pace.y > 0.0 else -overlap, 0.0)
    cell = cell_at(shape.sheet, place + ahead)
    if cell.column == NONE or kink_at(shape.sheet, cell) * norm(piece.velocity) <= ROUGH:
        return INF
    world.scratch.in_cell, world.scratch.column, world.scratch.row = True, cell.column, cell.row
    place -= Vec(float(cell.column), float(cell.row), 0.0)
    left = _OVERSHOOT * min(_time_to_leave(place.x, pace.x, overlap), _time_to_leave(place.y, pace.y, overlap))
    # Two even steps are truer than a long one and a short one.
    return 0.5 * left if body.step < left < 2.0 * body.step else left


@inlined
def _time_outside(place: float, pace: float, overlap: float) -> float:
    """How long ago it should have been cut. If it is heading back, that is not known."""
    beyond = abs(place - 0.5) - 0.5
    if beyond <= 2.0 * overlap:
        return 0.0
    return (beyond - overlap) / abs(pace) if pace * (place - 0.5) > 0.0 else INF


@kernel
def time_to_knot(world: World, body: Body, step: float) -> float:
    """Cut a step where the contact leaves the scratch's cell."""
    support, piece, cell = body.support, body.piece, Cell(world.scratch.column, world.scratch.row)
    sheet, overlap = shape_of(world, support.shape).sheet, _overlap(world)
    for _ in range(_MOST_CUTS):
        position = position_at(piece, step)
        patch = cell_patch(sheet, support.feature, support.hint, position, cell)
        place, pace = _contact_motion(sheet, patch, position, velocity_at(piece, step))
        place -= Vec(float(cell.column), float(cell.row), 0.0)
        outside = max(_time_outside(place.x, pace.x, overlap), _time_outside(place.y, pace.y, overlap))
        step -= min(outside, 0.5 * step)
        if outside**2 <= 10.0 * overlap * step**2:  # Newton's step from so near is close enough
            break
    return step
