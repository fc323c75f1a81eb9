"""Rooms whose solids turn, break, kick and let balls through, under random edits."""

import pickle
from bisect import bisect
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from carom import Air, Box, InputError, Scene, World

from .curves import random_curve
from .laws import Sightings, energy, outline
from .rooms import add_random_ball, random_obstacle, random_room, random_surface

_SMALLEST = 0.05
"""Of the room: the least radius."""
_ROUNDS, _CLOSE_FRAMES, _LONG_FRAMES = 6, 15, 40
"""Each round is an edit, some frames too short for a ball to cross a sheet unseen, and then one as long as so many."""
_MOST_GAIN = 1e-5
"""Of the energy of every ball at the room's own speed."""


class ChangingRoom:
    """One seed's world and edits. The edits don't depend on how its time is cut up."""

    def __init__(self, seed):
        self._random = random = np.random.default_rng(seed)
        self.size, self.speed = 10 ** random.uniform(-1, 1), 10 ** random.uniform(-1, 3)
        self.is_driven = random.uniform() < 0.75
        self.solids, self.events, self.log = {}, [], []
        self._count = 0
        first = [self._solid() for _ in range(random.integers(1, 4))]
        self.gravity = self._gravity()
        solids = random_room(random, self.size) + first
        self.world = World(Scene(gravity=self.gravity, air=None, ground=None, solids=solids))
        self.walls = self.world.scene.solids[: -len(first)]
        self.solids = {solid.name: solid for solid in first}
        self._bounces = Counter()
        for _ in range(random.choice([1, 2, 4, 8])):
            self._add_ball()

    def _gravity(self):
        way = (0, 0, -1) if self._random.uniform() < 0.5 else self._random.normal(0, 0.6, 3)
        return np.multiply(way, self._random.choice([0, 0.1, 1]) * min(self.speed**2 / self.size, 1e5))

    def _spin(self):
        axis = np.eye(3)[self._random.integers(3)] if self._random.uniform() < 0.5 else self._random.normal(0, 0.6, 3)
        return axis * self.speed / self.size * 10 ** self._random.uniform(-1.5, 0.2)

    def _pivot(self):
        return None if self._random.uniform() < 0.5 else self._random.uniform(0, self.size, 3)

    def _solid(self):
        random, self._count = self._random, self._count + 1
        options = {"name": f"solid-{self._count}", "surface": random_surface(random)}
        turns, kicks, passes, breaks = random.uniform(size=4) < (0.6, 0.15, 0.15, 0.2)
        if turns and self.is_driven:
            options |= {"spin": self._spin(), "pivot": self._pivot()}
        if kicks and self.is_driven:
            options["surface"] = replace(options["surface"], kick=random.uniform(0, 0.3) * self.speed)
        if passes:
            options["one_way"] = random.normal(size=3)
        if breaks:
            options["breaks_after"] = int(random.integers(1, 5))
        return (random_curve if random.uniform() < 0.35 else random_obstacle)(random, self.size, **options)

    def _add_ball(self):
        add_random_ball(self.world, self._random, self.size, self.speed, _SMALLEST)

    def edit(self):
        random, world, size = self._random, self.world, self.size
        kinds = ["add", "add ball", "sensor", "set"] + ["kick", "remove ball"] * bool(world.names)
        kinds += (["remove", "place"] + ["turn", "flip", "move"] * self.is_driven) * bool(self.solids)
        kind = random.choice(kinds)
        solid, ball = (str(random.choice([*names] or [""])) for names in (self.solids, world.names))
        self.log.append((world.time, str(kind), solid, ball))
        match kind:
            case "add":
                shape = self._solid()
                with suppress(InputError):
                    self.solids[world.add_solid(shape)] = shape
            case "add ball":
                self._add_ball()
            case "sensor":
                world.add_sensor(Box(*random.uniform(0.1, 1, (2, 3)) * size, spin=self._spin()))
            case "set":
                self.gravity = self._gravity()
                world.set(gravity=self.gravity, air=Air() if random.uniform() < 0.3 else None)
            case "kick":
                world.kick(ball, random.normal(0, self.speed / 2, 3))
            case "remove ball":
                world.remove(ball)
            case "remove":
                world.remove(self.solids.pop(solid).name)
            case "place":
                with suppress(InputError):
                    world.place(solid, random.normal(0, size / 5, 3), rotation_deg=random.uniform(0, 360, 3))
            case "turn" | "flip":
                by_deg = random.uniform(1, 120) if kind == "flip" else None
                world.turn(solid, self._spin(), pivot=self._pivot(), by_deg=by_deg)
            case "move":
                world.move(solid, random.normal(0, self.speed / 5, 3))

    def run(self, until):
        events = self.world.run(until)
        assert self.world.status != "budget", f"out of budget at {self.world.time}"
        self.events += events
        for event in events:
            if event.kind in ("bounce", "break", "squeeze") and event.other.startswith("solid"):
                assert event.other in self.solids, f"a {event.kind} of {event.other}, which is gone, at {event.time}"
                self._bounces[event.other] += event.kind == "bounce"
            if event.kind == "break":
                due, given = self.solids.pop(event.other).breaks_after, self._bounces[event.other]
                assert given == due, f"{event.other} broke after {given} bounces, not {due}"
        for name, solid in self.solids.items():
            assert self._bounces[name] < (solid.breaks_after or np.inf), f"{name} did not break"


def check_random_changes(seed):
    room, twin, sightings = ChangingRoom(seed), ChangingRoom(seed), Sightings()
    frame = _SMALLEST * room.size / room.speed / 2
    for count in range(_ROUNDS):
        before, start = energy(room.world, room.gravity), room.world.time
        for frames in (*range(1, _CLOSE_FRAMES + 1), _CLOSE_FRAMES + _LONG_FRAMES):
            room.run(start + frames * frame)
            sightings.note(room.world, room.solids.values())
        sightings.note(room.world, room.walls)
        world = room.world
        assert ((world.positions > 0) & (world.positions < room.size)).all(), f"a ball escaped by {world.time}"
        scale = sum(world.ball(name).mass for name in world.names) * room.speed**2
        gain = energy(world, room.gravity) - before
        assert room.is_driven or gain <= _MOST_GAIN * scale, f"gain of {gain / scale:.2g} by {world.time}"
        twin.run(world.time)
        assert outline(twin.events) == outline(room.events), f"frames or copies changed the events by {world.time}"
        assert np.array_equal(twin.world.positions, world.positions), f"frames or copies changed {world.time}"
        twin.world = pickle.loads(pickle.dumps(twin.world)) if count == seed % _ROUNDS else twin.world.copy()
        room.edit()
        twin.edit()
    sightings.check()
    _check_sensors(room.events, [time for time, kind, *_ in room.log if kind in ("add", "place")])


def _check_sensors(events, pushes):
    """An edit may push a ball across a sensor's boundary, which makes no event."""
    last = {}
    for event in events:
        if event.kind in ("enter", "exit"):
            key = event.ball, event.other, bisect(pushes, event.time)
            assert last.get(key) != event.kind, f"a second {event.kind} at {event.time}"
            last[key] = event.kind
