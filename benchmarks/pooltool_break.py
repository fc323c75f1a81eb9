"""Prints the median seconds of pooltool's break. It runs in pooltool's own environment, without Carom."""

import statistics
import time

import pooltool as pt


def break_shot():
    table = pt.Table.default()
    balls = pt.get_rack(pt.GameType.EIGHTBALL, table)
    system = pt.System(cue=pt.Cue(cue_ball_id="cue"), table=table, balls=balls)
    white = balls["cue"]
    # A centre strike sends the white off at 2 V0 / (1 + m / M).
    speed = 12 * (1 + white.params.m / system.cue.specs.M) / 2
    system.strike(V0=speed, phi=pt.aim.at_ball(system, "1"), a=0, b=0)
    start = time.perf_counter()
    pt.simulate(system, inplace=True)
    return time.perf_counter() - start


break_shot()
print(statistics.median(break_shot() for _ in range(15)))
