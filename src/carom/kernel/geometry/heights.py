"""A terrain's spline: its height and derivatives, and bounds on them."""

import math
from typing import NamedTuple

from carom.kernel.dialect import inlined, kernel
from carom.kernel.state.ball import NONE
from carom.kernel.state.solids import TILE_CELLS, Sheet
from carom.kernel.structs import Span
from carom.kernel.vectors import INF, Vec

HIDDEN_BUMP = 1e-6
"""m. A step over a terrain may be longer than GRAIN_CELLS if no bump that it could miss is higher."""
GRAIN_CELLS = 4.0
"""The most travel in a step over a terrain. A bump is no narrower, so a stage meets it."""


class Height(NamedTuple):
    z: float
    x: float  # its derivatives
    y: float
    xx: float
    xy: float
    yy: float


class Cell(NamedTuple):
    column: int  # or NONE
    row: int


@inlined
def _blend(a: float, b: float, c: float, d: float, t: float) -> Vec:
    """The value, slope and second derivative of a B-spline between its middle two control points."""
    bend = (a - b) + (c - b)
    change = (b - c) + (d - c) - bend
    slope, half_square = 0.5 * (c - a), 0.5 * t * t
    value = (b + slope * t) + bend * (half_square + 1.0 / 6.0) + change * (half_square * t * (1.0 / 3.0))
    return Vec(value, slope + bend * t + change * half_square, bend + change * t)


@inlined
def _blend_row(sheet: Sheet, first: int, t: float) -> Vec:
    points = sheet.coefficients
    return _blend(points[first], points[first + 1], points[first + 2], points[first + 3], t)


@inlined
def _within(place: float, cells: int) -> float:
    """NaN, from a step that is far too long, becomes 0."""
    return min(place, float(cells)) if place > 0.0 else 0.0


@inlined
def in_cells(sheet: Sheet, offset: Vec) -> Vec:
    return Vec(offset.x * (1.0 / sheet.cell.x), offset.y * (1.0 / sheet.cell.y), 0.0)


@inlined
def cell_at(sheet: Sheet, place: Vec) -> Cell:
    """From a place in cells. Past the border there is none."""
    inside = 0.0 <= place.x < sheet.columns and 0.0 <= place.y < sheet.rows
    return Cell(int(place.x), int(place.y)) if inside else Cell(NONE, NONE)


@kernel
def height_at(sheet: Sheet, x: float, y: float) -> Height:
    return height_in(sheet, x, y, Cell(NONE, NONE))


@inlined
def height_in(sheet: Sheet, x: float, y: float, cell: Cell) -> Height:
    """A given cell goes on past its sides. Else the surface goes on past the border with the curvature there."""
    per_x, per_y = 1.0 / sheet.cell.x, 1.0 / sheet.cell.y
    along, aside = (x - sheet.corner.x) * per_x, (y - sheet.corner.y) * per_y
    s, t, column, row = along, aside, cell.column, cell.row
    if column == NONE:
        s, t = _within(along, sheet.columns), _within(aside, sheet.rows)
        column, row = min(int(s), sheet.columns - 1), min(int(t), sheet.rows - 1)
    past_x, past_y = along - s, aside - t
    s, t = s - column, t - row
    stride = sheet.rows + 3
    first = column * stride + row
    a, b = _blend_row(sheet, first, t), _blend_row(sheet, first + stride, t)
    c, d = _blend_row(sheet, first + 2 * stride, t), _blend_row(sheet, first + 3 * stride, t)
    value, slope, bend = _blend(a.x, b.x, c.x, d.x, s), _blend(a.y, b.y, c.y, d.y, s), _blend(a.z, b.z, c.z, d.z, s)
    slope_x = value.y + value.z * past_x + slope.y * past_y
    slope_y = slope.x + slope.y * past_x + bend.x * past_y
    z = value.x + 0.5 * ((value.y + slope_x) * past_x + (slope.x + slope_y) * past_y)
    xx, xy, yy = value.z * per_x * per_x, slope.y * per_x * per_y, bend.x * per_y * per_y
    return Height(sheet.corner.z + z, slope_x * per_x, slope_y * per_y, xx, xy, yy)


@inlined
def far_corner(sheet: Sheet) -> Vec:
    return sheet.corner + Vec(sheet.cell.x * sheet.columns, sheet.cell.y * sheet.rows, 0.0)


@inlined
def _tiles_in(cells: int) -> int:
    return (cells + TILE_CELLS - 1) // TILE_CELLS


@inlined
def _tile_of(offset: float, cell: float, cells: int) -> int:
    return min(int(_within(offset / cell, cells)), cells - 1) // TILE_CELLS


@kernel
def roughness_near(sheet: Sheet, point: Vec, reach: float) -> tuple[float, float]:
    """The greatest slope and bend within a level distance of a point."""
    offset, cell = point - sheet.corner, sheet.cell
    first_row, last_row = _tile_of(offset.y - reach, cell.y, sheet.rows), _tile_of(offset.y + reach, cell.y, sheet.rows)
    first_column = _tile_of(offset.x - reach, cell.x, sheet.columns)
    slope = bend = 0.0
    for column in range(first_column, _tile_of(offset.x + reach, cell.x, sheet.columns) + 1):
        for row in range(first_row, last_row + 1):
            tile = sheet.tiles[column * _tiles_in(sheet.rows) + row]
            slope, bend = max(slope, tile.slope), max(bend, tile.bend)
    return slope, bend


@inlined
def _most_between(a: float, b: float) -> float:
    """Halving a spline's cells brings its control points closer to it: each pair is mixed by three to one."""
    return 0.5 * abs(a + b) + 0.25 * abs(a - b)


@inlined
def _most_among(a: float, b: float, c: float, d: float) -> float:
    return max(
        _most_between(0.75 * a + 0.25 * c, 0.75 * b + 0.25 * d), _most_between(0.25 * a + 0.75 * c, 0.25 * b + 0.75 * d)
    )


@inlined
def _twist(points: Span[float], at: int, stride: int) -> float:
    return points[at + stride + 1] - points[at + stride] - points[at + 1] + points[at]


@kernel
def _survey_tile(sheet: Sheet, column: int, row: int) -> tuple[float, float]:
    """A B-spline's derivatives are B-splines of the differences of its control points, and stay within those."""
    points, stride = sheet.coefficients, sheet.rows + 3
    last_i, last_j = min((column + 1) * TILE_CELLS, sheet.columns) + 2, min((row + 1) * TILE_CELLS, sheet.rows) + 2
    x = y = xx = xy = yy = 0.0
    for i in range(column * TILE_CELLS, last_i + 1):
        for j in range(row * TILE_CELLS, last_j + 1):
            at = i * stride + j
            a = points[at]
            sheet.lowest, sheet.highest = min(sheet.lowest, a), max(sheet.highest, a)
            if i == last_i or j == last_j:
                continue
            b, d, e = points[at + 1], points[at + stride], points[at + stride + 1]
            if i < last_i - 1:
                g, h = points[at + 2 * stride], points[at + 2 * stride + 1]
                x = max(x, _most_among(d - a, e - b, g - d, h - e))
                xx = max(xx, _most_between(a - 2.0 * d + g, b - 2.0 * e + h))
            if j < last_j - 1:
                c, f = points[at + 2], points[at + stride + 2]
                y = max(y, _most_among(b - a, e - d, c - b, f - e))
                yy = max(yy, _most_between(a - 2.0 * b + c, d - 2.0 * e + f))
            if i < last_i - 1 and j < last_j - 1:
                first, second = _twist(points, at, stride), _twist(points, at + 1, stride)
                third, fourth = _twist(points, at + stride, stride), _twist(points, at + stride + 1, stride)
                xy = max(xy, _most_among(first, second, third, fourth))
    cell = sheet.cell
    return math.sqrt((x / cell.x) ** 2 + (y / cell.y) ** 2), max(xx / cell.x**2, yy / cell.y**2) + xy / (
        cell.x * cell.y
    )


@inlined
def _fourth_difference(sheet: Sheet, at: int, stride: int) -> float:
    points = sheet.coefficients
    inner = points[at + stride] + points[at + 3 * stride]
    return abs(points[at] + points[at + 4 * stride] + 6.0 * points[at + 2 * stride] - 4.0 * inner)


@kernel
def kink_at(sheet: Sheet, cell: Cell) -> float:
    """How much the third derivative jumps at the knots about a cell, as a slope over one cell."""
    stride, kink = sheet.rows + 3, 0.0
    for side in (1, 2):
        if sheet.columns > 1:
            first = min(cell.column, sheet.columns - 2) * stride + cell.row + side
            kink = max(kink, _fourth_difference(sheet, first, stride) / sheet.cell.x)
        if sheet.rows > 1:
            first = (cell.column + side) * stride + min(cell.row, sheet.rows - 2)
            kink = max(kink, _fourth_difference(sheet, first, 1) / sheet.cell.y)
    return kink


@kernel
def _grain_of(sheet: Sheet) -> float:
    """Over a length L, a curve stays within L^4 / 384 times its fourth derivative of a cubic."""
    stride = sheet.rows + 3
    along_x = along_y = 0.0
    for i in range(sheet.columns + 3):
        for j in range(stride):
            if i < sheet.columns - 1:
                along_x = max(along_x, _fourth_difference(sheet, i * stride + j, stride))
            if j < sheet.rows - 1:
                along_y = max(along_y, _fourth_difference(sheet, i * stride + j, 1))
    wiggle = along_x / sheet.cell.x**4 + along_y / sheet.cell.y**4
    return max(GRAIN_CELLS * min(sheet.cell.x, sheet.cell.y), math.sqrt(math.sqrt(384.0 * HIDDEN_BUMP / wiggle)))


@kernel
def survey_sheet(sheet: Sheet) -> None:
    """Fill in its bounds."""
    sheet.lowest, sheet.highest = INF, -INF
    whole = sheet.whole
    for column in range(_tiles_in(sheet.columns)):
        for row in range(_tiles_in(sheet.rows)):
            tile = sheet.tiles[column * _tiles_in(sheet.rows) + row]
            tile.slope, tile.bend = _survey_tile(sheet, column, row)
            whole.slope, whole.bend = max(whole.slope, tile.slope), max(whole.bend, tile.bend)
    sheet.grain = _grain_of(sheet)
    sheet.lowest += sheet.corner.z
    sheet.highest += sheet.corner.z
    for index in range(sheet.holes.size):
        sheet.lowest = min(sheet.lowest, sheet.holes[index].centre.z)
