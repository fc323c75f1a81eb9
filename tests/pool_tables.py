"""Pool tables set out for a test."""

import carom
from carom.games.pool.match import TABLE, put


def table_with(spots):
    world = carom.World(TABLE.scene)
    for name, spot in spots.items():
        put(world, name, spot)
    return world
