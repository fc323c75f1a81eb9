"""Writes js/kernel.mjs and js/described.d.mts, so that JavaScript repeats no layout, signature, limit or preset."""

import inspect
import json
from dataclasses import asdict
from functools import cache
from typing import Any

from carom.engine.catalogue import CALLS, HANDLES, Call, call_of, camel, structs_of
from carom.engine.memory import slot_of
from carom.engine.names import MOST_GONE
from carom.engine.snapshot import fingerprint
from carom.files.worlds.save_format import FORMAT
from carom.files.worlds.saved_scene import plain
from carom.kernel.api import arena, balls, definitions, faults, rules, shelves
from carom.kernel.api.definitions import REQUIRED, SHAPES, Arguments, keys_of
from carom.kernel.schedule.readout import read_path
from carom.kernel.state import ball, books, results
from carom.kernel.state.world import World
from carom.kernel.structs import SLOT, Form, Span, Struct
from carom.kernel.vectors import Vec
from carom.model import air, launch
from carom.presets.balls import BALLS
from carom.presets.surfaces import sport_figures

MAGIC = "Carom world\n"
_CALLS = [*(call for call in CALLS if call.on_web), call_of(read_path)]
_CONSTANTS = {
    arena: ("MOST_SEARCHES",),
    ball: ("FLYING",),
    balls: ("ORIENTATIONS", "POSITIONS", "RADII", "SPINS", "VELOCITIES"),
    books: ("PLACE_MASK",),
    definitions: ("FASTEST", "SHAPES", "UNNAMED", "UNSET"),
    faults: ("OVERLAP", "UNKNOWN_SURFACE"),
    launch: ("RPM",),
    results: ("EVENT_NAMES", "STATUS_NAMES"),
    shelves: ("SOLID_BIT", "TETHER_BIT"),
}
_BOOKS = {
    "arena": ("arena",),
    "status": ("status",),
    "fixtures": ("bulk", "fixtures"),
    "events": ("loans", "events"),
    "eventCount": ("loans", "event_count"),
    "searches": ("loans", "searches"),
    "gaps": ("gaps",),
    "gapCount": ("gap_count",),
}
_IN_EVERY_FRAME = definitions.BallState, definitions.SolidState, definitions.LaunchDef
"""Definitions that JavaScript reads or writes field by field, as going by FIELDS takes longer than their calls."""
_FINDERS = {"ball": "seat", "solid": "group", "thing": "thing"}
_TYPES = {bool: "boolean", Vec: "readonly number[]", None: "void"}
_PLACING = {
    "Mesh": "  yUp?: boolean;\n  scale?: number;\n  offset?: ArrayLike<number>;\n",
    "Terrain": "  /** Multiplies the heights. */\n  scale?: number;\n",
}
_SHORT_FORMS = {"CurveDef": "number | CurveDef", "SurfaceDef": "string | SurfaceDef", "SportDef": "string"}


def js_air(given: air.Air) -> dict[str, Any]:
    """An Air as JavaScript spells it."""
    return {camel(name): value for name, value in asdict(given).items() if value is not None}


def _type(form: Form) -> str:
    if form.kind is Span:
        return "pair" if form.inline else "list"
    return "struct" if issubclass(form.kind, Struct) and form.kind is not definitions.Numbers else form.kind.__name__


def _fields(struct: type[Struct]) -> list[dict[str, Any]]:
    fields = []
    for (name, form), key in zip(struct.layout.items(), keys_of(struct).values(), strict=True):
        marks = {
            mark: getattr(key, mark) for mark in ("columns", "last", "null", "hidden", "layers") if getattr(key, mark)
        }
        marks |= {} if key.default is REQUIRED else {"default": key.default}
        marks |= {"of": (form.item or form).kind.__name__} if _type(form) in ("struct", "list") else {}
        fields.append(
            {"name": name, "key": camel(name), "at": struct.offsets[name] // SLOT, "type": _type(form), **marks}
        )
    return fields


def _is_plain(call: Call) -> bool:
    """Whether it acts on a named thing with plain arguments, and so needs no JavaScript of its own."""
    _, *names = call.parameters or [None]
    others = [name for name in names[1:] if name not in (*HANDLES, *Arguments.layout, "out")]
    return call.is_api and not call.name.startswith("tether") and bool(names) and names[0] in HANDLES and not others


def _values() -> tuple[dict[str, Any], dict[str, Any]]:
    """Those whose exact types help the checker, and the tables."""
    structs, sports = structs_of(_CALLS), {sport: sport_figures(sport) for sport in (None, *BALLS)}
    return {
        **{name: getattr(module, name) for module, names in _CONSTANTS.items() for name in names},
        "MAGIC": MAGIC,
        "SLOT": SLOT,
        "MOST_GONE": MOST_GONE,
        "FORMAT": FORMAT,
        "FINGERPRINT": fingerprint(),
        "WORLD": {name: slot_of(World, "books", *path) for name, path in _BOOKS.items()}
        | {
            "size": arena.WORLD_WORDS,
            "tolerance": slot_of(World, "tolerance"),
            "tethers": slot_of(World, "tether_count"),
        },
        "SIZE": {struct.__name__: struct.dtype.itemsize // SLOT for struct in structs},
        "at": {
            struct.__name__: {camel(name): offset // SLOT for name, offset in struct.offsets.items()}
            for struct in structs
            if struct not in definitions.DEFINITIONS or struct in _IN_EVERY_FRAME
        },
    }, {
        "FIELDS": {struct.__name__: _fields(struct) for struct in structs},
        "MESSAGES": {code: message for code, (_, message) in faults.MESSAGES.items()},
        "RULES": [[camel(name), *limits] for (_, name), limits in zip(rules.ROWS, rules.RANGES.tolist(), strict=True)],
        "BALLS": {name: plain(preset.ball) for name, preset in BALLS.items()},
        "SPORTS": {
            sport or "": {"ground": ground, "bare": bare, "surfaces": plain(tuple(surfaces.items()))}
            for sport, (ground, bare, surfaces) in sports.items()
        },
    }


def _method(call: Call) -> str:
    hints = {camel(name): hint for name, hint in call.parameters.items()}
    passed = [
        f"{name}[0], {name}[1], {name}[2]" if hint is Vec else f"{name} * SLOT" if issubclass(hint, Struct) else name
        for name, hint in hints.items()
    ]
    types = " ".join(f"@param {{{_TYPES.get(hint, 'number')}}} {name}" for name, hint in hints.items())
    code = f"{'!!' * (call.result is bool)}this.#exports.carom_{call.symbol}({', '.join(passed)})"
    return (
        f"  /** {types} @returns {{{_TYPES.get(call.result, 'number')}}} */\n"
        f"  {camel(call.symbol)}({', '.join(hints)}) {{ return {code}; }}\n"
    )


def _argument(name: str, hint: Any) -> str:
    """What a plain call passes to the kernel. Those that have defaults come from its options."""
    if name not in Arguments.layout:
        return name if name == "out" else f"live.{_FINDERS[name]}({name}).handle"
    key, default, check = camel(name), keys_of(Arguments)[name].default, "vector" if hint is Vec else "number"
    if default is REQUIRED:
        return f'{check}("{key}", {key})'
    left_out = json.dumps(default) if default is not None else "[UNSET, 0, 0]" if hint is Vec else "UNSET"
    return f'options.{key} == null ? {left_out} : {check}("{key}", options.{key})'


def _plain_call(call: Call) -> str:
    """Written out, as a loop over the arguments would take longer than the call."""
    _, *names = call.parameters
    optional = [name for name in names if name in Arguments.layout and keys_of(Arguments)[name].default is not REQUIRED]
    given = ", ".join(camel(name) for name in names if name not in (*optional, "out"))
    code = f"kernel.{camel(call.symbol)}(live.address, {', '.join(_argument(it, call.parameters[it]) for it in names)})"
    if out := call.parameters.get("out"):
        code = f'return live.read("{out.__name__}", (/** @type {{number}} */ out) => {code})'
    else:
        code = f"live.checked({code}, {names[0]})"
    options = f'if (options !== NO_OPTIONS) keyed("options", options, {json.dumps(list(map(camel, optional)))});'
    start = "const live = liveOf(this), { kernel } = machine;"
    return f"  {camel(call.name)}({given}, options = NO_OPTIONS) {{ {start} {options} {code}; }},\n"


@cache
def kernel_module() -> str:
    """`at` has the slot of each field, and `Kernel` a method for each entry, which takes addresses in slots."""
    lines = [
        f"export const {name} = /** @type {{{kind}}} */ ({json.dumps(value, separators=(',', ':'))});\n"
        for kind, values in zip(("const", "any"), _values(), strict=True)
        for name, value in values.items()
    ]
    start = "  #exports;\n  /** @param {any} exports */\n  constructor(exports) { this.#exports = exports; }\n"
    return (
        f'import {{ keyed, NO_OPTIONS, number, vector }} from "./checks.mjs";\n{"".join(lines)}'
        f"export class Kernel {{\n{start}{''.join(map(_method, _CALLS))}}}\n"
        "/** @type {(liveOf: (world: any) => any, machine: { kernel: Kernel }) =>"
        " Record<string, (...given: any[]) => any>} */\n"
        "export const plainCalls = (liveOf, machine) => ({\n"
        f"{''.join(map(_plain_call, filter(_is_plain, _CALLS)))}}});\n"
    )


def _member(struct: type[Struct], field: dict[str, Any]) -> str:
    key, inner = keys_of(struct)[field["name"]], _SHORT_FORMS.get(field.get("of", ""), field.get("of"))
    kind = {
        "float": "number",
        "bool": "boolean",
        "struct": inner,
        "list": "Record<string, SurfaceDef>" if field["name"] == "surfaces" else f"readonly {inner}[]",
        "Numbers": "ArrayLike<number> | ArrayLike<ArrayLike<number>>",
    }.get(field["type"], "ArrayLike<number>")
    kind = ("string" if field["type"] == "int" else "readonly string[]") if key.layers else kind
    note = f"  /** In {key.unit}. */\n" * bool(key.unit)
    return f"{note}  {field['key']}{'?' * ('default' in field)}: {kind}{' | null' * (key.default is None)};\n"


def definitions_module() -> str:
    """The types of what users describe."""
    parts, wanted = [], ("Curve", "Surface", "Aero", "Ball", "Region", "Joint", "Shape", *map(str.title, SHAPES))
    for struct in definitions.DEFINITIONS:
        if (name := struct.__name__.removesuffix("Def")) in wanted:
            members = [
                _member(struct, it) for it in _fields(struct) if not it.get("hidden") and it["name"] not in SHAPES
            ]
            start = f'extends ShapeDef {{\n  shape: "{name.lower()}";\n' if name.lower() in SHAPES else "{\n"
            start += "  name?: string;\n" * (name == "Shape")
            start += '  kind?: "hinge" | "slider";\n' * (name == "Joint")
            start += _PLACING.get(name, "")
            doc = "What all shapes share." if name == "Shape" else inspect.getdoc(struct)
            parts.append(f"/** {doc} */\nexport interface {name}Def {start}{''.join(members)}}}\n")
    shapes, presets = " | ".join(f"{name.title()}Def" for name in SHAPES), " | ".join(map(json.dumps, BALLS))
    return "\n".join([*parts, f"export type Shape = {shapes};\n", f"export type Preset = {presets};\n"])
