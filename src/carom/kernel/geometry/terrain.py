"""The nearest part of a terrain: its sheet, its border, its skirt, or a cup.

A feature is a sort, a flag for the underside or outside, and the index of a border or a cup. The hint is the way
from the point to its foot, or on a lip, the foot's direction from the cup's axis.
"""

import math

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.convex import ring_patch, wall_patch
from carom.kernel.geometry.heights import Cell, Height, far_corner, height_at, height_in, roughness_near
from carom.kernel.geometry.patch import CURVED_FACE, Patch, corner_patch, edge_patch, flat_patch, nearer, no_nearer_than
from carom.kernel.geometry.skirts import nearest_part_of_skirt, skirt_patch
from carom.kernel.state.ball import NONE
from carom.kernel.state.solids import Hole, Sheet
from carom.kernel.tolerances import FOCUS, FOOT_PRECISION, MOST_FOOT_STEPS
from carom.kernel.vectors import INF, UP, X_AXIS, Y_AXIS, ZERO, Vec, cross, cube, direction_of, higher, lower, norm

FOOT_NEAR = 1e-4
"""A Newton step of this share of the distance and a cell is the last, and is taken along the spline's parabola."""
GENTLE = 0.7
"""A terrain's curvature times the distance from it, below which the nearest point is the only near one."""
ROUGH_SAMPLES = 10.0
"""The most samples, from a ball's centre to its side, of a terrain that is not gentle."""
_SHEET, _BORDER, _CORNER, _LIP, _WALL, _FLOOR, _FLOOR_RIM, _SKIRT = range(8)
_SORT, _BACK, _INDEX = 7, 8, 16
_LIP_STARTS = 8
_EVEN_LIP = 0.02
"""The sheet's curvature times the distance from it, below which a lip is as good as a flat ring."""
_SURE_STEP = 1e-4
"""Of a search's scale. A shorter step is taken even if rounding makes it look no nearer."""


@inlined
def _level(vector: Vec) -> Vec:
    return Vec(vector.x, vector.y, 0.0)


@inlined
def _carried(height: Height, step: Vec) -> Height:
    x, y = height.x + height.xx * step.x + height.xy * step.y, height.y + height.xy * step.x + height.yy * step.y
    z = height.z + 0.5 * ((height.x + x) * step.x + (height.y + y) * step.y)
    return Height(z, x, y, height.xx, height.xy, height.yy)


@inlined
def _bend_between(height: Height, a: Vec, b: Vec) -> float:
    return a.x * b.x * height.xx + (a.x * b.y + a.y * b.x) * height.xy + a.y * b.y * height.yy


@kernel
def _find_foot(sheet: Sheet, point: Vec, start: Vec, cell: Cell) -> tuple[Vec, Height]:
    """Newton's method, which halves any step that ends further away."""
    foot, step = start, ZERO
    least, rounds = INF, 0
    while True:
        height, rounds = height_in(sheet, foot.x, foot.y, cell), rounds + 1
        if rounds > MOST_FOOT_STEPS:
            break
        offset = point - Vec(foot.x, foot.y, height.z)
        distance = norm(offset)
        scale = distance + min(sheet.cell.x, sheet.cell.y)
        if distance > least and norm(step) > _SURE_STEP * scale:
            step *= 0.5
            foot -= step
        else:
            least = distance
            step = _newton_step(height, offset)[0]
            length = norm(step)
            if not length > FOOT_NEAR * min(sheet.cell.x, sheet.cell.y, 10.0 * distance) + FOOT_PRECISION * scale:
                if length > 0.0:
                    foot, height = foot + step, _carried(height, step)
                break
            if length > scale:
                step *= scale / length
            foot += step
    return Vec(foot.x, foot.y, height.z), height


@kernel
def _sheet_patch(sheet: Sheet, feature: int, point: Vec, foot: Vec, height: Height) -> Patch:
    upward = Vec(-height.x, -height.y, 1.0)
    tilt = (-1.0 if feature & _BACK else 1.0) / norm(upward)
    normal = upward * tilt
    along = Vec(1.0, 0.0, height.x) * (1.0 / math.sqrt(1.0 + height.x * height.x))
    aside = cross(normal, along)
    distance = (point - foot) @ normal
    own = Vec(
        _bend_between(height, along, along), _bend_between(height, along, aside), _bend_between(height, aside, aside)
    )
    own *= -tilt
    gauss, spread = distance * (own.x * own.z - own.y * own.y), distance * (own.x + own.z)
    stretch = max(1.0 + spread + distance * gauss, FOCUS)
    bend = Vec(own.x + gauss, own.y, own.z + gauss) * (1.0 / stretch) if spread > -2.0 else own * (1.0 / FOCUS)
    return Patch(distance, normal, CURVED_FACE, feature, along, bend, _level(foot - point), sheet.grain)


@kernel
def _is_on_sheet(sheet: Sheet, foot: Vec) -> bool:
    far = far_corner(sheet)
    if foot.x < sheet.corner.x or foot.y < sheet.corner.y or foot.x > far.x or foot.y > far.y:
        return False
    for index in range(sheet.holes.size):
        hole = sheet.holes[index]
        offset = _level(foot - hole.centre)
        if offset @ offset < hole.radius * hole.radius:
            return False
    return True


@kernel
def _descend(sheet: Sheet, point: Vec, start: Vec, best: Patch) -> Patch:
    """The nearer of `best` and the foot that is found from a start."""
    foot, height = _find_foot(sheet, point, start, Cell(NONE, NONE))
    offset = point - foot
    if norm(offset) >= best.distance or not _is_on_sheet(sheet, foot):
        return best
    feature = _SHEET + _BACK * (offset.z < height.x * offset.x + height.y * offset.y)
    return _sheet_patch(sheet, feature, point, foot, height)


@inlined
def _sample_spacing(sheet: Sheet, within: float) -> float:
    return max(min(0.5 * min(sheet.cell.x, sheet.cell.y), within / 3.0), within / ROUGH_SAMPLES)


@inlined
def _newton_step(height: Height, offset: Vec) -> tuple[Vec, bool]:
    """Toward the foot of a point at an offset from the sheet, and whether the distance has a minimum that way."""
    a, b, c = 1.0 + height.x * height.x, height.x * height.y, 1.0 + height.y * height.y
    bent_a, bent_b, bent_c = a - offset.z * height.xx, b - offset.z * height.xy, c - offset.z * height.yy
    convex = bent_a > 0.0 and bent_a * bent_c - bent_b * bent_b > FOCUS
    if convex:
        a, b, c = bent_a, bent_b, bent_c
    x, y = offset.x + offset.z * height.x, offset.y + offset.z * height.y
    return Vec(c * x - b * y, a * y - b * x, 0.0) * (1.0 / (a * c - b * b)), convex


@kernel
def _is_promising(sheet: Sheet, point: Vec, way: Vec, height: Height, spacing: float, best: Patch) -> bool:
    """Whether a sample, which is a way from the point, has a new foot close by or is nearer than those around it."""
    step, convex = _newton_step(height, -way)
    if convex and norm(step) <= spacing:
        return best.feature == NONE or norm(_level(way) + step - best.hint) > 0.25 * spacing
    for side in (X_AXIS, -X_AXIS, Y_AXIS, -Y_AXIS):
        place = point + way + side * spacing
        if norm(Vec(place.x, place.y, height_at(sheet, place.x, place.y).z) - point) < norm(way):
            return False
    return True


@kernel
def _search_rough(sheet: Sheet, point: Vec, within: float, slope: float, best: Patch) -> Patch:
    """Where the sheet bends more sharply than the ball, there may be several feet. Try from each likely sample."""
    spacing = _sample_spacing(sheet, within)
    margin = spacing * spacing * (1.0 + slope * slope) / within
    count = int(within / spacing)
    for i in range(-count, count + 1):
        for j in range(-count, count + 1):
            offset = Vec(i * spacing, j * spacing, 0.0)
            if norm(offset) < best.distance + margin:
                height = height_at(sheet, point.x + offset.x, point.y + offset.y)
                way = offset + UP * (height.z - point.z)
                if norm(way) < best.distance + margin and _is_promising(sheet, point, way, height, spacing, best):
                    best = _descend(sheet, point, point + offset, best)
    return best


@kernel
def _line_patch(sheet: Sheet, feature: int, point: Vec, centre: Vec, radius: float, start: Vec) -> tuple[Patch, Vec]:
    """A line drawn on the sheet, and the foot on it.

    With a radius it is a circle, and `start` a direction from its centre. Without, it runs through the centre along
    `start`.
    """
    outward = last_outward = start
    along = last_along = step = 0.0
    least = INF
    foot = slope = curve = ZERO
    for _ in range(MOST_FOOT_STEPS):
        place, heading, turn = centre + start * along, start, ZERO
        if radius > 0.0:
            place, heading, turn = centre + outward * radius, cross(UP, outward), outward / -radius
        height = height_at(sheet, place.x, place.y)
        gradient = Vec(height.x, height.y, 0.0)
        foot = Vec(place.x, place.y, height.z)
        slope = heading + UP * (gradient @ heading)
        curve = turn + UP * (gradient @ turn + _bend_between(height, heading, heading))
        offset = point - foot
        scale = radius if radius > 0.0 else norm(offset) + min(sheet.cell.x, sheet.cell.y)
        if norm(offset) > least and abs(step) > _SURE_STEP * scale:
            step *= 0.5
        else:
            least, last_along, last_outward = norm(offset), along, outward
            step = offset @ slope / max(slope @ slope - offset @ curve, FOCUS)
            if not abs(step) > FOOT_PRECISION * scale:
                break
            step = min(max(step, -0.5 * scale), 0.5 * scale)
        along = last_along + step
        outward = direction_of(last_outward * radius + cross(UP, last_outward) * step, 0.0, X_AXIS)
    hint = outward if radius > 0.0 else _level(foot - point)
    return edge_patch(point - foot, slope, curve, 0.0, feature, hint, sheet.grain), foot


@kernel
def _border_patch(sheet: Sheet, border: int, point: Vec, start: Vec) -> tuple[Patch, Vec]:
    """The borders are at the least x, the greatest x, the least y and the greatest y."""
    corner = far_corner(sheet) if border & 1 else sheet.corner
    through, heading = (Vec(corner.x, start.y, 0.0), Y_AXIS) if border < 2 else (Vec(start.x, corner.y, 0.0), X_AXIS)
    return _line_patch(sheet, _BORDER + _INDEX * border, point, through, 0.0, heading)


@kernel
def _corner_patch(sheet: Sheet, corner: int, point: Vec) -> Patch:
    far = far_corner(sheet)
    x, y = far.x if corner & 1 else sheet.corner.x, far.y if corner & 2 else sheet.corner.y
    return corner_patch(point - Vec(x, y, height_at(sheet, x, y).z), 0.0, _CORNER + _INDEX * corner)


@kernel
def _nearest_on_borders(sheet: Sheet, point: Vec, spread: float, best: Patch) -> Patch:
    """On a rough sheet, it starts from samples along each border too, up to `spread` away."""
    low, high, spacing = sheet.corner, far_corner(sheet), _sample_spacing(sheet, spread)
    count = int(spread / spacing) if spread > 0.0 else 0
    for border in range(4):
        offset = point - (high if border & 1 else low)
        for sample in range(-count, count + 1):
            if abs(offset.x if border < 2 else offset.y) >= best.distance:
                break
            start = lower(higher(point + cube(sample * spacing), low), high)
            patch, foot = _border_patch(sheet, border, point, start)
            if foot.x < low.x or foot.y < low.y or foot.x > high.x or foot.y > high.y:
                patch = _corner_patch(sheet, int(foot.x >= high.x) + 2 * int(foot.y >= high.y), point)
            best = nearer(best, patch)
    return best


@kernel
def _cup_patch(hole: Hole, feature: int, point: Vec) -> Patch:
    offset, side = point - hole.centre, -1.0 if feature & _BACK else 1.0
    if feature & _SORT == _WALL:
        return wall_patch(_level(offset), hole.radius, -side, feature)
    if feature & _SORT == _FLOOR:
        return flat_patch(side * offset.z, UP * side, feature)
    return ring_patch(offset, hole.radius, feature)


@kernel
def _nearest_on_lip(sheet: Sheet, index: int, point: Vec, within: float, best: Patch) -> Patch:
    hole, feature = sheet.holes[index], _LIP + _INDEX * index
    offset = _level(point - hole.centre)
    outward = direction_of(offset, 0.0, X_AXIS)
    # From near the axis, any side of a sloping lip may be the nearest.
    for _ in range(_LIP_STARTS if norm(offset) < 0.5 * hole.radius < best.distance else 1):
        best = nearer(best, _line_patch(sheet, feature, point, hole.centre, hole.radius, outward)[0])
        outward = direction_of(outward + cross(UP, outward), 0.0, X_AXIS)
    slope, bend = roughness_near(sheet, point, 2.0 * within)
    if bend * within < _EVEN_LIP:
        return best
    # A wavy lip may have several feet, so try from samples to each side.
    angle = min(_sample_spacing(sheet, within) / hole.radius, math.pi / _LIP_STARTS)
    for side in (-angle, angle):
        outward = direction_of(offset, 0.0, X_AXIS)
        for _ in range(int(min(2.0 * within / hole.radius, math.pi) / angle) + 1):
            outward = direction_of(outward + cross(UP, outward) * side, 0.0, X_AXIS)
            place = hole.centre + outward * hole.radius
            sample = Vec(place.x, place.y, height_at(sheet, place.x, place.y).z)
            if norm(sample - point) < best.distance + 0.5 * angle * hole.radius * (1.0 + slope):
                best = nearer(best, _line_patch(sheet, feature, point, hole.centre, hole.radius, outward)[0])
    return best


@kernel
def _nearest_in_cup(sheet: Sheet, index: int, point: Vec, best: Patch) -> Patch:
    hole = sheet.holes[index]
    offset = point - hole.centre
    outside, below = norm(_level(offset)) > hole.radius, offset.z < 0.0
    if not outside:
        best = nearer(best, _cup_patch(hole, _FLOOR + _BACK * below + _INDEX * index, point))
    if below:
        return nearer(best, _cup_patch(hole, _FLOOR_RIM + _INDEX * index, point)) if outside else best
    lip = hole.centre + direction_of(_level(offset), 0.0, X_AXIS) * hole.radius
    if point.z <= height_at(sheet, lip.x, lip.y).z:
        best = nearer(best, _cup_patch(hole, _WALL + _BACK * outside + _INDEX * index, point))
    return best


@inlined
def is_gentle(slope: float, bend: float, rise: float, within: float) -> bool:
    """Whether a point that is `rise` above a sheet with these bounds has only one foot within a distance.

    A foot's normal passes through the point, so it is no further aside than the slope times the distance.
    """
    return bend * (rise + slope * min(slope, 1.0) * within) < GENTLE


@kernel
def nearest_on_terrain(sheet: Sheet, point: Vec, within: float) -> Patch:
    """Exact if it is within the distance. Otherwise it may be only a bound, which is no less than that."""
    over = lower(higher(point, sheet.corner), far_corner(sheet))
    aside, rise = norm(_level(point - over)), point.z - height_at(sheet, over.x, over.y).z
    slope, bend = sheet.whole.slope, sheet.whole.bend
    bound = max(math.sqrt(aside * aside + rise * rise / (1.0 + slope * slope)), point.z - sheet.highest)
    if bound <= within and not is_gentle(slope, bend, abs(rise), within):
        slope, bend = roughness_near(sheet, over, 2.0 * within)
        bound = min(abs(rise) / math.sqrt(1.0 + slope * slope), 2.0 * within)
    best = no_nearer_than(max(bound, within))
    if bound <= within:
        best = _descend(sheet, point, point, best)
        rough = not is_gentle(slope, bend, abs(rise), within)
        if rough:
            best = _search_rough(sheet, point, within, slope, best)
        best = _nearest_on_borders(sheet, point, within if rough else 0.0, best)
    part = nearest_part_of_skirt(sheet, point) if rise < 0.0 or aside > 0.0 else NONE
    if part != NONE:
        best = nearer(best, skirt_patch(sheet, part, _SKIRT + _INDEX * part, point))
    for index in range(sheet.holes.size):
        hole = sheet.holes[index]
        clear = norm(_level(point - hole.centre)) - hole.radius
        if clear < within:
            best = _nearest_in_cup(sheet, index, point, best)
            if bound <= within:
                best = _nearest_on_lip(sheet, index, point, within, best)
        elif rise < 0.0 or aside > 0.0:
            best = nearer(best, no_nearer_than(max(clear, hole.centre.z - point.z)))
    return best


@inlined
def is_sheet(feature: int) -> bool:
    return feature & _SORT == _SHEET


@kernel
def cell_patch(sheet: Sheet, feature: int, hint: Vec, point: Vec, cell: Cell) -> Patch:
    """The sheet, or one of its cells."""
    foot, height = _find_foot(sheet, point, point + hint, cell)
    return _sheet_patch(sheet, feature, point, foot, height)


@kernel
def terrain_patch(sheet: Sheet, feature: int, hint: Vec, point: Vec) -> Patch:
    sort, index = feature & _SORT, feature // _INDEX
    if sort == _SKIRT:
        return skirt_patch(sheet, index, feature, point)
    if sort == _SHEET or (sort >= _LIP and sheet.holes.size == 0):
        return cell_patch(sheet, feature, hint, point, Cell(NONE, NONE))
    if sort == _BORDER:
        return _border_patch(sheet, index, point, point + hint)[0]
    if sort == _CORNER:
        return _corner_patch(sheet, index, point)
    hole = sheet.holes[min(index, sheet.holes.size - 1)]  # the feature may come from a saved file
    if sort == _LIP:
        return _line_patch(sheet, feature, point, hole.centre, hole.radius, hint)[0]
    return _cup_patch(hole, feature, point)


@kernel
def open_room(sheet: Sheet, feature: int, point: Vec, radius: float) -> float:
    """How far a ball on the feature can surely go before it touches another, or the same one twice."""
    if not is_sheet(feature):
        return 0.0
    inward = lower(point - sheet.corner, far_corner(sheet) - point)
    room, slope, bend = min(inward.x, inward.y), sheet.whole.slope, sheet.whole.bend
    if not is_gentle(slope, bend, radius * math.sqrt(1.0 + slope * slope), radius):
        room = min(room, 2.0 * radius + min(sheet.cell.x, sheet.cell.y))
        slope, bend = roughness_near(sheet, point, room)
        if not is_gentle(slope, bend, radius * math.sqrt(1.0 + slope * slope), radius):
            return 0.0
    for index in range(sheet.holes.size):
        room = min(room, norm(_level(point - sheet.holes[index].centre)) - sheet.holes[index].radius)
    return room - radius
