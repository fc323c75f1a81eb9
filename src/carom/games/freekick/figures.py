"""The players, drawn flat to the camera along the line from their feet to their top."""

import math
from typing import NamedTuple

import pygame

from carom.games.freekick.camera import Camera
from carom.games.freekick.keeper import RADII, Pose
from carom.games.freekick.situations import MAN_HEIGHT, MAN_WIDTH
from carom.games.shell import theme
from carom.games.shell.canvas import Canvas, Point
from carom.games.shell.theme import Color, mixed

Joint = tuple[float, float]
"""Metres across the body, and up it from the soles."""


class _Limb(NamedTuple):
    """It is drawn on both sides of the body."""

    start: Joint
    end: Joint
    width: float
    color: Color


_SKINS = ((224, 172, 138), (140, 92, 64), (240, 196, 164), (96, 62, 46), (196, 142, 104))
_HAIRS = ((52, 36, 28), (22, 20, 22), (176, 124, 60))
_RED, _YELLOW, _DARK = (214, 54, 62), (250, 208, 48), (26, 30, 44)


def _legs(skin: Color, shorts: Color, socks: Color, stance: float) -> list[_Limb]:
    knee, ankle = (0.09 + 0.8 * stance, 0.5), (0.09 + stance, 0.1)
    return [
        _Limb((0.09, 0.85), knee, 0.14, skin),
        _Limb((knee[0], 0.42), ankle, 0.12, socks),
        _Limb((ankle[0], 0.05), (ankle[0] + 0.04, 0.045), 0.1, _DARK),
        _Limb((0.08, 0.92), (0.1 + 0.35 * stance, 0.73), 0.185, shorts),
    ]


def _trunk(shirt: Color, skin: Color, hair: Color) -> list[_Limb]:
    return [
        _Limb((0, 1.5), (0, 1.62), 0.1, mixed(skin, _DARK, 0.2)),
        _Limb((0.075, 1.03), (0.1, 1.42), 0.2, shirt),
        _Limb((0, 1.46), (0.16, 1.44), 0.15, shirt),
        _Limb((0, 1.735), (0, 1.735), 0.22, hair),
        _Limb((0, 1.7), (0, 1.67), 0.185, skin),
    ]


def draw_defender(canvas: Canvas, camera: Camera, place: tuple[float, float], lift: float, number: int) -> None:
    sprite = canvas.sprite((camera, place), lambda: _defender(canvas.scale, camera, place, number))
    canvas.blit(sprite, camera.project([(*place, lift), (*place, lift + MAN_HEIGHT)]).mean(axis=0))


def _defender(pixels: float, camera: Camera, place: tuple[float, float], number: int) -> pygame.Surface:
    """Painted at twice the size and shrunk. `pixels` is how many make a page unit."""
    skin, sleeve = _SKINS[number % len(_SKINS)], mixed(_RED, _DARK, 0.22)
    limbs = _legs(skin, theme.TEXT, _RED, 0.01) + _trunk(_RED, skin, _HAIRS[number % len(_HAIRS)])
    limbs += [_Limb((0.2, 1.18), (0.04, 0.93), 0.085, skin), _Limb((0.195, 1.42), (0.205, 1.22), 0.11, sleeve)]
    soles, crown = camera.project([(*place, 0), (*place, MAN_HEIGHT)])
    scale = camera.scale((*place, 1))
    middle, reach = (soles + crown) / 2, abs(crown - soles) / 2 + MAN_WIDTH * scale
    sheet = pygame.Surface((4 * reach * pixels).tolist(), pygame.SRCALPHA)
    sheet.fill((*_DARK, 0))
    _draw_limbs(Canvas(sheet, 2 * pixels, middle - reach), limbs, soles, (crown - soles) / MAN_HEIGHT, scale)
    return pygame.transform.smoothscale_by(sheet, 0.5)


def draw_keeper(canvas: Canvas, camera: Camera, pose: Pose) -> None:
    length, stretch = math.dist(*pose), pose.stretch
    elbow = (0.36 - 0.14 * stretch, 1.2 + 0.62 * stretch)
    glove = (0.42 - 0.33 * stretch, 1.02 + 1.24 * stretch)
    sleeve = mixed(_YELLOW, _DARK, 0.12)
    limbs = _legs(_SKINS[0], _DARK, _YELLOW, 0.13 - 0.09 * stretch)
    limbs += [_Limb((0.19, 1.44), elbow, 0.115, sleeve), _Limb(elbow, glove, 0.1, sleeve)]
    limbs += [*_trunk(_YELLOW, _SKINS[0], _HAIRS[0]), _Limb(glove, glove, 0.17, theme.WHITE)]
    feet, top = camera.project([*pose])
    up = (top - feet) / length
    _draw_limbs(canvas, limbs, feet - up * RADII[0], up, camera.scale(pose.feet))


def _draw_limbs(canvas: Canvas, limbs: list[_Limb], soles: Point, up: Point, scale: float) -> None:
    """`up` is one metre of the body, on the page."""
    origin, rise = pygame.Vector2(canvas.pixel(soles)), pygame.Vector2(*up) * canvas.scale
    pixels = scale * canvas.scale
    across = pygame.Vector2(pixels, 0).rotate(rise.angle + 90)
    for start, end, width, color in limbs:
        for hand in (across, -across) if start[0] or end[0] else (across,):
            ends = [origin + hand * x + rise * y for x, y in (start, end)]
            pygame.draw.aaline(canvas.surface, color, ends[0], ends[1], max(round(width * pixels), 1))
            for joint in ends:
                pygame.draw.aacircle(canvas.surface, color, joint, max(width * pixels / 2, 1))
