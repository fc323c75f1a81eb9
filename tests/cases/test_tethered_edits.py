"""An edit that pushes a tethered ball aside leaves its tethers true, or is refused."""

import pickle

import numpy as np
import pytest

from carom import Ball, Box, InputError, Launch, Scene, World

R = 0.02
both_kinds = pytest.mark.parametrize("rigid", [False, True])
both_lengths = pytest.mark.parametrize("links", [1, 2])


def chain(links, rigid):
    world = World(Scene(air=None, ground=None))
    above = (0, 0, 0)
    for link in range(1, links + 1):
        ball = world.add(Ball(1, R), Launch((0, 0, 0), position=(0, 0, -link)), name=str(link))
        world.tether(ball, above, 1, rigid=rigid)
        above = ball
    world.run()
    return world


def assert_true(world, links, rigid):
    """Now, and after it has run on."""
    for dt in (0, 0.2):
        world.advance(dt)
        lengths = np.linalg.norm(np.diff(world.positions[:links], axis=0, prepend=0), axis=1)
        assert world.status in ("time", "rest")
        assert lengths.max() < 1 + 1e-4
        assert not rigid or lengths.min() > 1 - 1e-4


@both_kinds
@both_lengths
@pytest.mark.parametrize("depth", [0.005, 0.1])
def test_a_wall_swings_a_ball_aside(links, rigid, depth):
    world = chain(links, rigid)
    world.add_solid(Box((0.5 + R - depth, 0, -links), (1, 3, 1)))
    assert world.positions[-1, 0] == pytest.approx(-depth, abs=R / 2)
    assert_true(world, links, rigid)


@both_kinds
@both_lengths
def test_a_ball_that_cannot_go_below_a_slab_goes_above_it_or_stays(links, rigid):
    world, slab = chain(links, rigid), Box((0, 0, 0.2 - links), (3, 3, 0.5))
    before = world.positions
    try:
        world.add_solid(slab)
    except InputError:
        assert rigid
        assert np.array_equal(world.positions, before)
    else:
        assert world.positions[-1, 2] > 0.45 - links + 0.99 * R
    assert_true(world, links, rigid)


@both_kinds
def test_a_ball_cannot_outgrow_its_tether(rigid):
    world = chain(2, rigid)
    with pytest.raises(InputError, match="no room"):
        world.resize("2", 1.5)
    assert_true(world, 2, rigid)
    world.resize("2", 1.5, over=0.5)
    assert "squeeze" in [event.kind for event in world.advance(0.5)]
    assert 0.95 < world.radii[1] < 1 - R + 1e-4
    assert_true(world, 2, rigid)


@both_kinds
@both_lengths
def test_a_placed_ball_shoves_a_hanging_one_along_its_arc(links, rigid):
    world = chain(links, rigid)
    big = world.add(Ball(1, 0.2), Launch((0, 0, 0), position=(5, 0, 0)))
    world.place(big, (0.1, 0, 0.1 - links))
    assert np.linalg.norm(world.positions[-1] - world.positions[-2]) > 0.2 + 0.99 * R
    assert_true(world, links, rigid)


def test_tethers_that_are_tied_and_cut_in_any_order_run_as_a_loaded_world_does():
    """Loading links them all anew."""
    chance, world, ties = np.random.default_rng(0), World(Scene(air=None, ground=None)), {}
    balls = [world.add(Ball(1, R), Launch((0, 0, 0), position=chance.uniform(-1, 1, 3))) for _ in range(30)]
    for step in range(150):
        ball, other = chance.choice(balls, 2, replace=False).tolist()
        if step % 25 == 24:
            world.remove(ball)
            balls.remove(ball)
            ties = {name: ends for name, ends in ties.items() if ball not in ends}
        elif ties and chance.random() < 0.4:
            world.remove(name := str(chance.choice(list(ties))))
            del ties[name]
        elif sum(ends[0] == ball for ends in ties.values()) < 3:
            here, there = world.state(ball).position, world.state(other).position
            anchor = other if step % 3 else there
            ties[world.tether(ball, anchor, np.linalg.norm(here - there))] = (ball, other if step % 3 else None)
        loaded = pickle.loads(pickle.dumps(world))
        world.advance(0.002), loaded.advance(0.002)
        assert (loaded.positions == world.positions).all()
