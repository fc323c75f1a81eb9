"""Says which code must be quick in WebAssembly, and rewrites its LLVM text to suit browsers. No result changes."""

import re

HOT = (
    *("broad.queue", "broad.grid", "detect.convex", "detect.predict", "detect.solids", "detect.due", "move.pieces"),
    *("move.turning", "move.plan", "move.support", "move.footing", "move.journal", "polynomials", "vectors"),
    *("elementary", "geometry.convex", "geometry.boxes", "geometry.poses", "geometry.patch"),
    *("broad.nearby", "detect.parts", "resolve.solver", "resolve.impact", "schedule.loop"),
    *("move.forces", "move.stepper", "schedule.readout.are_zeros", "schedule.frames", "api.rules.rule_at"),
    *("api.rules.check", "api.rules._check_all", "api.rules._check_field", "api.balls.read_balls"),
    *("detect.touch", "resolve.collide", "resolve.waking.wake", "broad.layers", "sorting", "state.world"),
    *("api.worlds.open_world", "api.arena.borrow", "api.arena.give_back", "api.drives.world_move"),
    *("api.balls.is_in_play", "api.balls.world_state", "api.balls.world_read", "api.poses.world_pose"),
)
"""A page must download the whole engine, so WebAssembly is optimised for size outside these modules and functions."""

_FUNCTION = re.compile(r'^define [^@\n]*@"?([\w.]+).*?^}', re.MULTILINE | re.DOTALL)
_CALL = re.compile(r'call [^@\n]*@"?([\w.]+).*\)(?=(?: #\d+)?(?:, !.*)?$)', re.MULTILINE)
_LESS = re.compile(r"(%\S+) = fcmp (olt|ogt) double (\S+), (\S+)$", re.MULTILINE)
_CHOICE = re.compile(r"(%\S+) = select i1 (%\S+), double (\S+), double (\S+)$", re.MULTILINE)
_SHORT_CLEAR = re.compile(r"@llvm\.memset\.(p0\.i64\(.*, i8 0, i64 \d{1,3}, i1 false\))")
_EXTREME = """{pair}a = insertelement <2 x double> poison, double {a}, i32 0
{pair}b = insertelement <2 x double> poison, double {b}, i32 0
{pair} = call <2 x double> @llvm.wasm.{kind}.v2f64(<2 x double> {pair}a, <2 x double> {pair}b)
{name} = extractelement <2 x double> {pair}, i32 0"""
_DECLARATIONS = """
declare <2 x double> @llvm.wasm.pmin.v2f64(<2 x double>, <2 x double>)
declare <2 x double> @llvm.wasm.pmax.v2f64(<2 x double>, <2 x double>)
declare void @llvm.memset.inline.p0.i64(ptr, i8, i64, i1)
"""


def inlined_where_hot(code: str, small: set[str]) -> str:
    """Hot functions take in the small ones that they call. Elsewhere LLVM then inlines only where that pays."""

    def call(match: re.Match[str]) -> str:
        return match[0] + " alwaysinline" * (match[1] in small)

    def function(match: re.Match[str]) -> str:
        return _CALL.sub(call, match[0]) if match[1].startswith(HOT) else match[0]

    return _FUNCTION.sub(function, code.replace(" alwaysinline", " nounwind"))


def _tuned_function(function: re.Match[str]) -> str:
    """Optimised code without two slow habits.

    A browser branches to choose between two floats, but has one instruction for the lesser or greater in a vector.
    And it calls out of WebAssembly to clear memory, however little.
    """
    if not function[1].startswith(HOT):
        return function[0]
    tests = {name: (a, b) if test == "olt" else (b, a) for name, test, a, b in _LESS.findall(function[0])}

    def choice(match: re.Match[str]) -> str:
        name, test, chosen, other = match.groups()
        kind = {(chosen, other): "pmin", (other, chosen): "pmax"}.get(tests.get(test, ("", "")))
        pair = f"%pair{match.start()}"
        return match[0] if kind is None else _EXTREME.format(pair=pair, kind=kind, name=name, a=other, b=chosen)

    return _CHOICE.sub(choice, _SHORT_CLEAR.sub(r"@llvm.memset.inline.\1", function[0]))


def tuned(code: str) -> str:
    return _FUNCTION.sub(_tuned_function, code) + _DECLARATIONS
