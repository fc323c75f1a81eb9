"""The data of a world page."""

from carom import World, web
from carom.files.display import Units
from carom.model.checks import number
from carom.plots.footage import film, foresee
from carom.plots.pages.document import SCRIPTS, document, unit_table
from carom.plots.pages.drawings import VIEW_NAMES, scenery
from carom.plots.views import axes_of


def world_page(world: World, until: str | float, views: list[str], title: str | None, units: Units) -> str:
    for view in views:
        axes_of(view)
    if isinstance(until, str):
        end = foresee(world, until)[0]
    else:
        end = number("until (a time on the world's clock)", until, low=world.time)
    balls = [world.ball(name) for name in world.names]
    data = {
        "units": unit_table(units),
        "view": VIEW_NAMES[views[0]] if views else None,
        "end": end,
        "toRest": until == "rest",
        "world": web.world_bytes(world),
        "sports": [ball.sport for ball in balls],
        "scenery": scenery(world, balls[0] if balls else None, lambda: film(world, end, []).path),
    }
    return document("A world" if title is None else title, SCRIPTS / "world.mjs", data)
