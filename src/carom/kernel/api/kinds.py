"""Packs sorts of ball, and keeps each in step with the world's gravity, air and surfaces.

A sort is an asset with a ball's definition and its tables of flight. A kind is a small asset on top of that, with
what follows from the world, and is made anew when that changes.
"""

from carom.kernel.addresses import add_atomically, address_of, copy_words, span_at, struct_at
from carom.kernel.api import faults
from carom.kernel.api.curves import is_table, pack_axis, pack_table, shared_ratios
from carom.kernel.api.definitions import (
    DEFAULT_LAYER,
    GRASS_ROUGHNESS,
    RADIANS,
    UNNAMED,
    UNSET,
    USUAL,
    USUAL_WIND_HEIGHT,
    AirDef,
    BallDef,
    CurveDef,
    MediumDef,
    Numbers,
    SurfaceDef,
)
from carom.kernel.api.faults import fail
from carom.kernel.api.heap import (
    allocate,
    asset_at,
    clear_words,
    free,
    new_asset,
    release,
    retain,
    size_of,
    take,
    words_at,
)
from carom.kernel.api.rules import asset_of, check, row_of, survey_definition
from carom.kernel.api.shelves import drop_unused, find, own_library, put, rehash, tick_list, vacancy, widen
from carom.kernel.dialect import inlined, kernel
from carom.kernel.move.forces import immerse
from carom.kernel.state.ball import NONE
from carom.kernel.state.books import MEDIUM_WORDS, Asset, Fault
from carom.kernel.state.kinds import Formulas, Kind, Layers, Material, Table
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Span

LIFT_FADE = 0.01
"""rad. Lift fades within this angle of the spin axis, where its direction is undefined."""
BALL, SURFACE = row_of(BallDef), row_of(SurfaceDef)
_MEDIUM, _WIND_HEIGHT = row_of(MediumDef), row_of(AirDef, "wind_height")
_KIND_WORDS, _MATERIAL_WORDS, _TABLE_WORDS, _CURVE_WORDS = map(size_of, (Kind, Material, Table, CurveDef))
assert size_of(MediumDef) <= MEDIUM_WORDS


@inlined
def kind_of(asset: int) -> Kind:
    return struct_at(asset_at(asset).packed)


@inlined
def ball_of(asset: int) -> BallDef:
    return struct_at(asset_at(asset).definition)


@inlined
def surface_at(address: int) -> SurfaceDef:
    return struct_at(address)


@inlined
def medium_of(world: World) -> MediumDef:
    return struct_at(address_of(world.books.medium))


@kernel
def pack_layers(layers: Layers, own: int, ignores: Numbers) -> None:
    """The numbers must last as long as the layers."""
    layers.own, layers.ignored = own if own != 0 else DEFAULT_LAYER, ignores.values


@kernel
def _starts_from_zero(lift: CurveDef) -> bool:
    values, step = lift.values.values, lift.spin_ratio.values.size
    starts = step > 0
    for first in range(0, values.size if starts else 0, max(step, 1)):
        starts &= values[first] == 0.0
    return starts


@inlined
def _is_step(curve: CurveDef) -> bool:
    return max(curve.speed.values.size, curve.reynolds.values.size, curve.spin_ratio.values.size) == 1


@kernel
def _pack_steps(steps: Formulas, drag: CurveDef, lift: CurveDef) -> None:
    steps.act = _is_step(drag) or _is_step(lift)
    steps.crisis = steps.drag_spin = steps.lift_spin = 1.0
    if _is_step(drag):
        steps.by_reynolds, values, ratios = drag.reynolds.values.size > 0, drag.values.values, drag.spin_ratio.values
        flow = drag.reynolds.values if steps.by_reynolds else drag.speed.values
        slow, spun = values[0], values[ratios.size]
        fast, fast_spun = values[values.size - 1 - ratios.size], values[values.size - 1]
        steps.drag, steps.fast_drag, steps.spun_drag = slow, fast - slow, spun - slow
        steps.fast_spun_drag = (fast_spun - fast) - (spun - slow)
        steps.crisis, steps.drag_spin = flow[0] if flow.size else 1.0, ratios[0] if ratios.size else 1.0
    if _is_step(lift):
        steps.lift, steps.lift_spin = lift.values.values[1], lift.spin_ratio.values[0]


@kernel
def _left_for_tables(law: CurveDef, nothing: int) -> CurveDef:
    return struct_at(nothing if _is_step(law) else address_of(law))


@kernel
def _pack_aero(asset: Asset, kind: Kind, ball: BallDef, nothing: int) -> None:
    """`nothing` is the address of a curve of zeros."""
    aero = ball.aero
    drag, lift = _left_for_tables(aero.drag, nothing), _left_for_tables(aero.lift, nothing)
    kind.smooth = not (is_table(drag) or is_table(lift)) and lift.constant == 0.0
    terms = abs(aero.lift_slope) + aero.spin_decay + aero.linear_drag + aero.spin_damping + abs(aero.magnus)
    drags = is_table(aero.drag) or aero.drag.constant > 0.0
    kind.aero.acts = drags or is_table(aero.lift) or abs(aero.lift.constant) + terms > 0.0
    if not kind.aero.acts:
        return
    kind.aero.displaces, kind.aero.lift_slope, kind.aero.magnus = aero.buoyancy and drags, aero.lift_slope, aero.magnus
    kind.linear_drag, kind.spin_damping = aero.linear_drag, aero.spin_damping
    kind.lift_fade = 0.0 if _starts_from_zero(lift) else LIFT_FADE
    kind.spin_decay = aero.spin_decay / ball.radius
    _pack_steps(kind.formulas, aero.drag, aero.lift)
    if kind.smooth:
        kind.drag = drag.constant
        return
    ratios = shared_ratios(asset, drag.spin_ratio.values, lift.spin_ratio.values)
    pack_axis(asset, kind.spin_axis, ratios)
    pack_table(asset, kind.drag_table, drag, ratios)
    pack_table(asset, kind.lift_table, lift, ratios)


@kernel
def new_sort(given: int) -> int:
    """From a checked BallDef. Returns 0 without memory."""
    made = asset_of(BALL, given, 1)
    if made == 0:
        return 0
    asset, ball = asset_at(made), ball_of(made)
    asset.packed = take(asset, _KIND_WORDS + _CURVE_WORDS)
    if not asset.starved:
        kind, fade = kind_of(made), ball.friction_fade
        kind.own_mass, kind.radius, kind.own_inertia = ball.mass, ball.radius, ball.inertia
        kind.restitution, kind.friction, kind.rolling = ball.restitution, ball.friction, ball.rolling
        kind.friction_floor = ball.friction if fade[0] == UNSET else fade[0]
        kind.friction_speed = 1.0 if fade[0] == UNSET else max(fade[1], 1e-9)
        pack_layers(kind.layers, ball.layer, ball.ignores)
        _pack_aero(asset, kind, ball, asset.packed + SLOT * _KIND_WORDS)
    if asset.starved:
        release(made)
        return 0
    return made


@kernel
def _named(surfaces: Span[SurfaceDef], name: int) -> int:
    for place in range(surfaces.size):
        if surfaces[place].name == name:
            return address_of(surfaces[place])
    return 0


@kernel
def _meaning(ball: BallDef, surface: SurfaceDef) -> int:
    """The figures of a surface under a ball. It is 0 if the name is unknown, and NONE for the ball's own."""
    if surface.name == 0:
        return address_of(surface)
    found = _named(ball.kept, surface.name)
    name = ball.sport.ground if surface.name == USUAL else ball.sport.bare if surface.name == UNNAMED else surface.name
    if found == 0 and name == UNNAMED:
        return NONE
    found = found if found != 0 else _named(ball.surfaces, name)
    return found if found != 0 else _named(ball.sport.surfaces, name)


@kernel
def _pack_material(asset: Asset, kind: Kind, material: Material, surface: SurfaceDef, number: int) -> None:
    material.restitution, material.friction = surface.restitution.constant, surface.friction
    material.rolling, material.tangential_restitution = surface.rolling, surface.tangential_restitution
    material.spin_friction = surface.rolling if surface.spin_friction == UNSET else surface.spin_friction
    material.kick, material.give = surface.kick, surface.give * RADIANS
    values, speeds = surface.restitution.values.values, surface.restitution.speed.values
    if values.size == 0:
        return
    material.restitution, material.curve = 0.0, number
    for place in range(values.size):
        material.restitution = max(material.restitution, values[place])
    table, knots = kind.restitutions[number], take(asset, speeds.size)
    clear_words(address_of(table), _TABLE_WORDS)
    pack_table(asset, table, surface.restitution, speeds)
    if not asset.starved:  # the kind may outlive the surface
        copy_words(knots, address_of(speeds), speeds.size)
        table.speed.knots = span_at(knots, speeds.size)


@kernel
def _log_law(air: AirDef) -> tuple[float, float]:
    """The wind's height and the ground's roughness, or zeros for a uniform wind."""
    if air.wind_height == UNSET and air.roughness == UNSET:
        return 0.0, 0.0
    height = USUAL_WIND_HEIGHT if air.wind_height == UNSET else air.wind_height
    return height, GRASS_ROUGHNESS if air.roughness == UNSET else air.roughness


@kernel
def check_medium(fault: Fault, medium: MediumDef) -> int:
    if check(fault, _MEDIUM, address_of(medium), 1) < 0:
        return fault.code
    height, roughness = _log_law(medium.air)
    return fail(fault, faults.LOW_WIND, _WIND_HEIGHT, height) if height < 2.0 * roughness else 0


@kernel
def _learn(made: int, number: int, surface: int) -> bool:
    """Fill in a kind's material from a surface's asset, or 0. Returns False if it has no room or meaning for that."""
    asset, kind, ball = asset_at(made), kind_of(made), ball_of(made)
    meaning = _meaning(ball, surface_at(asset_at(surface).definition)) if surface != 0 else NONE
    curved = meaning != 0 and meaning != NONE and is_table(surface_at(meaning).restitution)
    if meaning == 0 or number >= (kind.restitutions.size if curved else kind.materials.size):
        return False
    material = kind.materials[number]
    clear_words(address_of(material), _MATERIAL_WORDS)
    material.restitution, material.friction, material.curve = ball.restitution, ball.friction, NONE
    if meaning != NONE:
        _pack_material(asset, kind, material, surface_at(meaning), number)
    return not asset.starved


@kernel
def teach_kinds(world: World, number: int) -> bool:
    """Tell the kinds of a new surface in place. If that fails, as when a copy shares one, they need renewing."""
    library, taught = world.books.library, True
    for place in range(library.kinds.assets.size):
        made = library.kinds.assets[place]
        if made != 0 and taught:
            taught = add_atomically(made, 0) == 1 and _learn(made, number, library.surfaces.assets[number])
    return taught


@kernel
def new_kind(world: World, sort: int, medium: MediumDef, room: int = 0) -> int:
    """Or a fault. It has room for at least so many surfaces."""
    fault, surfaces, ball = world.books.loans.fault, world.books.library.surfaces.assets, ball_of(sort)
    curved, count = False, room
    for number in range(surfaces.size):
        if surfaces[number] != 0:
            given = surface_at(asset_at(surfaces[number]).definition)
            meaning, count = _meaning(ball, given), max(count, number + 1)
            if meaning == 0:
                return fail(fault, faults.UNKNOWN_SURFACE, 0, 0.0, given.name)
            curved |= meaning != NONE and is_table(surface_at(meaning).restitution)
    made = new_asset()
    if made == 0:
        return fail(fault, faults.NO_MEMORY)
    asset = asset_at(made)
    asset.parent, asset.digest = retain(sort), asset_at(sort).digest
    asset.definition, asset.count = asset_at(sort).definition, 1
    asset.packed = take(asset, _KIND_WORDS)
    curves = count if curved else 0
    materials, tables = take(asset, count * _MATERIAL_WORDS), take(asset, curves * _TABLE_WORDS)
    if not asset.starved:
        copy_words(asset.packed, asset_at(sort).packed, _KIND_WORDS)
        kind = kind_of(made)
        kind.materials, kind.restitutions = span_at(materials, count), span_at(tables, curves)
        for number in range(count):
            _learn(made, number, surfaces[number])
        height, roughness = _log_law(medium.air)
        immerse(kind, medium.gravity, medium.air.wind, medium.air.density, medium.air.viscosity, height, roughness)
    if asset.starved:
        release(made)
        return fail(fault, faults.NO_MEMORY)
    return made


@kernel
def _drop_unused_kinds(world: World) -> int:
    """Returns how many are left. The library must be the world's own."""
    shelf, tags = world.books.library.kinds, world.books.tags
    used = tick_list(shelf)
    for slot in range(tags.size):
        if tags[slot].handle != 0:
            used[tags[slot].kind] = 1
    return drop_unused(shelf)


@kernel
def renew_kinds(world: World, medium: MediumDef) -> int:
    """Give every ball its kind under the library's surfaces and a medium. After a fault, each keeps its old one."""
    if not own_library(world):
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    _drop_unused_kinds(world)
    kinds, tags, code = world.books.library.kinds.assets, world.books.tags, 0
    fresh = words_at(allocate(kinds.size), kinds.size)
    if address_of(fresh) == 0:
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    for number in range(kinds.size):
        if kinds[number] != 0 and code == 0:
            made = new_kind(world, asset_at(kinds[number]).parent, medium, world.books.library.surfaces.assets.size)
            fresh[number], code = max(made, 0), min(made, 0)
    for number in range(kinds.size):
        release(kinds[number] if code == 0 else fresh[number])
        if code == 0:
            kinds[number] = fresh[number]
    free(address_of(fresh))
    for slot in range(tags.size):
        if tags[slot].handle != 0:
            world.bodies[slot].kind = kind_of(kinds[tags[slot].kind])
    return code


@kernel
def loose_kind(world: World, given: BallDef) -> int:
    """A kind of a checked ball, for the caller to release; or a fault."""
    sort = new_sort(address_of(given))
    if sort == 0:
        return fail(world.books.loans.fault, faults.NO_MEMORY)
    made = new_kind(world, sort, medium_of(world))
    release(sort)
    return made


@kernel
def kind_for(world: World, given: BallDef, memo: int = 0) -> int:
    """Its number in the library, or a fault. `memo` may be the address of a word that holds its digest, or 0 so far."""
    fault = world.books.loans.fault
    digest = words_at(memo, 1)[0] if memo != 0 else 0
    if digest == 0:
        if check(fault, BALL, address_of(given), 1) < 0:
            return fault.code
        digest = survey_definition(BALL, address_of(given), 1, 0)[0]
        if memo != 0:
            words_at(memo, 1)[0] = digest
    number = find(world.books.library.kinds, digest)
    if number != NONE:
        return number
    if not own_library(world):
        return fail(fault, faults.NO_MEMORY)
    shelf = world.books.library.kinds
    if vacancy(shelf) == shelf.assets.size and 2 * _drop_unused_kinds(world) >= shelf.assets.size:
        if not widen(shelf, max(2 * shelf.assets.size, 2)):
            return fail(fault, faults.NO_MEMORY)
        rehash(shelf)
    made, number = loose_kind(world, given), vacancy(shelf)
    if made < 0:
        return made
    put(shelf, number, made)
    return number
