"""Flights of a football with Cd = 0.25 and Cl = S to their landing, and of the presets."""

import math
from functools import partial

import numpy as np

import carom
from benchmarks import flight_peers, numpy_rk4
from benchmarks.timing import installed, seconds, show
from carom.model.launches import launch_rows
from tests.lab import THICK_AIR, G, football, random_launches

BALL, SCENE = football(lift_slope=1), carom.Scene(air=THICK_AIR)
_AIR_FACTOR = 0.5 * THICK_AIR.density * math.pi * BALL.radius**2 / BALL.mass
LAW = (_AIR_FACTOR * BALL.aero.drag, _AIR_FACTOR * BALL.radius, G)
CHECKED = 1000


def _truth(velocity, spin):
    return np.array(
        [flight_peers.scipy_landing(v, w, *LAW, "DOP853", 1e-11) for v, w in zip(velocity, spin, strict=True)]
    )


def _worst(landings, truth):
    return f"worst {np.linalg.norm(np.asarray(landings)[: len(truth), :2] - truth, axis=1).max() * 1e3:.2g} mm"


def batch():
    """Many flights: shots a second, the worst of 1,000 landings against DOP853, and Carom's lead"""
    velocity, spin = random_launches(1_000_000)
    truth = _truth(velocity[:CHECKED], spin[:CHECKED])

    def measure(name, fly, count, exact=truth, ours=None):
        rate = count / seconds(lambda: fly(velocity[:count], spin[:count]), repeats=9)
        error = _worst(fly(velocity[:CHECKED], spin[:CHECKED]), exact)
        show(name, f"{rate:,.0f}/s", error, f"{ours / rate:,.1f}x" if ours else "")
        return rate

    def carom_flights(ball, **options):
        return lambda v, w: carom.simulate_many(ball, v, spin=w, scene=SCENE, **options).end_position

    ours = measure("Carom", carom_flights(BALL), len(velocity))
    measure("Carom, one thread", carom_flights(BALL, threads=1), len(velocity))
    plain = measure("NumPy RK4, plain", lambda v, w: numpy_rk4.plain_landings(v, w, *LAW), 100_000, ours=ours)
    tuned = measure("NumPy RK4, tuned", lambda v, w: numpy_rk4.landings(v, w, *LAW), 300_000, ours=ours)
    if installed("diffrax"):
        measure("Diffrax", flight_peers.diffrax_landing(*LAW)[1], 10_000, ours=ours)
    if installed("mujoco"):
        measure("MuJoCo", lambda v, w: flight_peers.mujoco_landings(v, w, BALL, THICK_AIR.density, G), 2000, ours=ours)
    # The preset has other forces, so its error is against its own flights at a tolerance of 1 nm.
    close = carom_flights("soccer", tolerance=1e-9)(velocity[:CHECKED], spin[:CHECKED])[:, :2]
    preset = measure("Carom, soccer preset", carom_flights("soccer"), len(velocity), exact=close)
    show("  its lead over NumPy RK4", f"{preset / plain:.1f}x plain", f"{preset / tuned:.1f}x tuned")


def _struck(count, speeds, elevations, backspins, sidespin):
    """Even spreads of speed, elevation and backspin, and normal ones of heading and sidespin."""
    random = np.random.default_rng(0)
    launches = {"speed": speeds, "elevation_deg": elevations, "backspin_rpm": backspins}
    spread = {name: random.uniform(*ends, count) for name, ends in launches.items()}
    return spread | {"heading_deg": random.normal(0, 7, count), "sidespin_rpm": random.normal(0, sidespin, count)}


def _as_vectors(terms):
    rows = launch_rows(np.zeros(3), **terms)
    return rows.velocity, rows.spin


def presets():
    """Presets on one thread: shots a second, the worst of 2,000 ends, and the cost in flights of the simple ball"""
    lobs, pitch = random_launches(200_000), carom.venues.football()
    kicks = _as_vectors(_struck(20_000, (18, 32), (8, 25), (-200, 200), 300))
    work = {
        "simple ball to landing": (BALL, lobs, {"scene": SCENE}),
        "soccer to landing": ("soccer", lobs, {}),
        "golf to landing": ("golf", _as_vectors(_struck(100_000, (35, 75), (8, 30), (2000, 8000), 600)), {}),
        "baseball to landing": ("baseball", _as_vectors(_struck(100_000, (25, 50), (5, 50), (500, 3500), 700)), {}),
        "soccer to rest": ("soccer", [part[:10_000] for part in lobs], {"until": "rest"}),
        "kicks at goal, to landing": ("soccer", kicks, {"scene": pitch}),
        "kicks at goal, to a verdict": (
            "soccer",
            kicks,
            {"scene": carom.venues.football(captures=True), "until": "rest"},
        ),
    }
    simple = None
    for name, (ball, (velocity, spin), options) in work.items():
        fly = partial(carom.simulate_many, ball, threads=1, **options)
        rate = len(velocity) / seconds(partial(fly, velocity, spin=spin))
        simple = simple or rate
        ends, close = (fly(velocity[:2000], spin=spin[:2000], tolerance=it).end_position for it in (1e-3, 1e-7))
        worst = np.linalg.norm(ends - close, axis=1).max()
        show(name, f"{rate:,.0f}/s", f"worst {worst * 1e3:.2g} mm", f"{simple / rate:.1f}x")


def single_shot():
    """One flight a call: its time, the worst of 300 landings against DOP853, and Carom's lead"""
    velocity, spin = random_launches(300)
    truth = _truth(velocity, spin)
    launches = [carom.Launch(v, spin=w) for v, w in zip(velocity, spin, strict=True)]

    def shots():
        return [carom.simulate(BALL, launch, SCENE, until="landing") for launch in launches]

    ours = seconds(lambda: [shot.carry for shot in shots()], repeats=21) / len(launches)
    show("Carom", f"{ours * 1e6:.1f} us", _worst([shot.end.position for shot in shots()], truth))
    peers = {"SciPy solve_ivp": lambda v, w: flight_peers.scipy_landing(v, w, *LAW)}
    if installed("diffrax"):
        peers["Diffrax"] = flight_peers.diffrax_landing(*LAW)[0]
    for name, fly in peers.items():
        theirs = seconds(lambda fly=fly: list(map(fly, velocity, spin))) / len(launches)
        show(name, f"{theirs * 1e6:.1f} us", _worst(list(map(fly, velocity, spin)), truth), f"{theirs / ours:.1f}x")


def solvers():
    """Solvers, with the soccer preset"""
    show("aim, both arcs", f"{seconds(lambda: carom.aim('soccer', (25, 2, 1), speed=25), 31) * 1e3:.2f} ms")
    times = np.linspace(0, 3, 100)
    track = carom.simulate("soccer", carom.Launch.aimed(22, 25, sidespin_rpm=300)).sample(times).position
    track = track + np.random.default_rng(0).normal(0, 0.01, track.shape)
    show("fit, 100 points with a bounce", f"{seconds(lambda: carom.fit('soccer', times, track)) * 1e3:.1f} ms")
