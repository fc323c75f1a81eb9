"""What is asked of a shape of any form, where the scene puts it."""

from carom.kernel.dialect import inlined, kernel
from carom.kernel.geometry.boxes import complete_tree
from carom.kernel.geometry.convex import convex_patch, distance_to, is_round_about
from carom.kernel.geometry.heights import far_corner, survey_sheet
from carom.kernel.geometry.patch import Patch, flat_patch
from carom.kernel.geometry.regions import region_at
from carom.kernel.geometry.revolved import is_axis_of, nearest_on_revolved, revolved_patch, survey_profile
from carom.kernel.geometry.terrain import nearest_on_terrain, terrain_patch
from carom.kernel.state.solids import CAPSULE, FAR, PLANE, REVOLVED, TERRAIN, TRIANGLE, Fixture, Shape
from carom.kernel.tolerances import EXACT_WITHIN, ROUNDING
from carom.kernel.vectors import (
    INF,
    UP,
    X_AXIS,
    Y_AXIS,
    ZERO,
    Vec,
    across,
    cube,
    higher,
    is_zero,
    lower,
    magnitudes,
    norm,
)

_TOUCH_MARGIN = 1e-3
"""m. A search must still find a sensor that a ball's skin has only just left."""


@inlined
def nearest_patch(shape: Shape, point: Vec, radius: float) -> Patch:
    """Well clear of a ball of the radius, a terrain gives only a bound."""
    if shape.form == PLANE:
        return flat_patch((point - shape.origin) @ shape.w, shape.w, 0)
    if shape.form == TERRAIN:
        return nearest_on_terrain(shape.sheet, point, EXACT_WITHIN * radius)
    if shape.form == REVOLVED:
        return nearest_on_revolved(shape, point)
    return convex_patch(shape, distance_to(shape, point)[2], point)


@kernel
def feature_patch(shape: Shape, feature: int, hint: Vec, point: Vec) -> Patch:
    """One feature, continued past its borders."""
    if shape.form == TERRAIN:
        return terrain_patch(shape.sheet, feature, hint, point)
    if shape.form == REVOLVED:
        return revolved_patch(shape, feature, hint, point)
    return convex_patch(shape, feature, point)


@inlined
def material_at(shape: Shape, point: Vec) -> tuple[int, float]:
    """The material at a point of the surface, and how far it is at least to where that changes."""
    if shape.form == TERRAIN:
        return region_at(shape.sheet, point, shape.material)
    return shape.material, INF


@kernel
def sweeps(shape: Shape, anchor: Vec, spin: Vec) -> bool:
    """Whether a spin moves the shape's outline, as a turntable's doesn't."""
    if is_zero(spin):
        return False
    axis = spin / norm(spin)
    if shape.form == REVOLVED:
        return not is_axis_of(shape, anchor, axis, ROUNDING)
    return shape.form == TERRAIN or not is_round_about(shape, anchor, axis, ROUNDING)


@inlined
def is_facet(shape: Shape) -> bool:
    """Whether it is of a form from which people build curves."""
    return shape.form == TRIANGLE or shape.form == CAPSULE or (shape.form == REVOLVED and not shape.profile.smooth)


@kernel
def _plane_bounds(shape: Shape) -> tuple[Vec, Vec]:
    """One that faces along an axis fills a half-space that a box can bound."""
    low, high = cube(-FAR), cube(FAR)
    for axis in (X_AXIS, Y_AXIS, UP):
        if is_zero(across(shape.w, axis)):
            level = axis * (shape.origin @ axis)
            if shape.w @ axis > 0.0:
                high = across(high, axis) + level
            else:
                low = across(low, axis) + level
    return low, high


@kernel
def _survey_shape(shape: Shape) -> tuple[Vec, Vec]:
    """Fill in what follows from its numbers, and return its bounds."""
    origin = shape.origin
    if shape.form == PLANE:
        return _plane_bounds(shape)
    if shape.form == TERRAIN:
        sheet = shape.sheet
        survey_sheet(sheet)
        far = far_corner(sheet)
        return Vec(sheet.corner.x, sheet.corner.y, sheet.lowest), Vec(far.x, far.y, sheet.highest)
    if shape.form == CAPSULE or shape.form == TRIANGLE:
        low, high = lower(ZERO, lower(shape.u, shape.v)), higher(ZERO, higher(shape.u, shape.v))
        return origin + low - cube(shape.radius), origin + high + cube(shape.radius)
    half = shape.half
    if shape.form == REVOLVED:
        survey_profile(shape.profile)
        root = shape.profile.tree[1]
        origin += shape.w * (0.5 * (root.low.z + root.high.z))
        half = Vec(root.high.x, root.high.x, 0.5 * (root.high.z - root.low.z)) + cube(shape.radius)
    u, v = (X_AXIS, Y_AXIS) if is_zero(shape.u) else (shape.u, shape.v)
    extent = magnitudes(u) * half.x + magnitudes(v) * half.y + magnitudes(shape.w) * half.z
    return origin - extent, origin + extent


@kernel
def _bounds_of(shape: Shape) -> tuple[Vec, Vec]:
    low, high = _survey_shape(shape)
    return (low - cube(_TOUCH_MARGIN), high + cube(_TOUCH_MARGIN)) if shape.touch else (low, high)


@kernel
def survey(fixture: Fixture) -> None:
    """Fill in a new fixture's bounds and tree. Shapes that are near each other should be near in their order."""
    shapes, tree = fixture.shapes, fixture.tree
    if tree.size == 0:
        fixture.low, fixture.high = _bounds_of(shapes[0])
        return
    for index in range(shapes.size):
        leaf = tree[tree.size // 2 + index]
        leaf.low, leaf.high = _bounds_of(shapes[index])
    complete_tree(tree, shapes.size)
    fixture.low, fixture.high = tree[1].low, tree[1].high
