"""Sounds made in code. A machine with no sound device just stays silent."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

_RATE = 44_100
_PEAK = 0.55 * 2**15
"""Leaves room for sounds that overlap."""
_FAINTEST = 0.04
_STDERR = 2


class Tone(NamedTuple):
    """Struck notes, one after another.

    Attributes:
        pitches: In Hz.
        ring: Seconds until a note has died away.
        gap: Seconds between notes.
        noise: The share of hiss, which turns a note into a thud or a click.
        overtone: The pitch of a second partial over the first. One that is not whole sounds like metal.
    """

    pitches: tuple[float, ...]
    ring: float = 0.15
    gap: float = 0.09
    noise: float = 0.0
    overtone: float = 2.0


KICK = Tone((120,), ring=0.16, noise=0.4)
BOUNCE = Tone((165,), ring=0.12, noise=0.25)
CLANG = Tone((620,), ring=0.7, noise=0.05, overtone=2.76)
SWISH = Tone((90,), ring=0.3, noise=0.9)
WIN = Tone((523, 659, 784, 1047), ring=0.5)
LOSE = Tone((294, 220), ring=0.4, gap=0.16)


def samples(tone: Tone) -> NDArray[np.int16]:
    t = np.arange(round(tone.ring * _RATE)) / _RATE
    envelope = np.minimum(t / 0.002, 1) * np.exp(-4 * t / tone.ring) * (1 - t / tone.ring)
    hiss = np.convolve(np.random.default_rng(0).normal(size=len(t)), np.ones(8) / 4, "same") * envelope**2
    stride = round(tone.gap * _RATE)
    wave = np.zeros(stride * (len(tone.pitches) - 1) + len(t))
    for index, pitch in enumerate(tone.pitches):
        note = np.sin(math.tau * pitch * t) + 0.35 * np.sin(math.tau * pitch * tone.overtone * t)
        wave[index * stride :][: len(t)] += (1 - tone.noise) * note * envelope + tone.noise * hiss
    return (wave * _PEAK / np.abs(wave).max()).astype(np.int16)  # type: ignore[no-any-return]


@contextmanager
def drivers_hushed() -> Iterator[None]:
    """The libraries that SDL tries, such as ALSA, write their failures straight to the terminal."""
    terminal = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(terminal, _STDERR)
        os.close(terminal)


class Speaker:
    """Silent until `connect` finds a device."""

    def __init__(self) -> None:
        self.muted = False
        self._connected = False
        self._sounds: dict[Tone, pygame.mixer.Sound] = {}

    def connect(self) -> None:
        with suppress(pygame.error, NotImplementedError, OSError), drivers_hushed():
            pygame.mixer.init(_RATE, -16, 1, 512, allowedchanges=0)
            self._connected = True

    def play(self, tone: Tone, strength: float = 1.0) -> None:
        """`strength` runs from 0 to 1: for an impact, its impulse over that of the hardest likely one."""
        volume = math.sqrt(min(max(strength, 0.0), 1.0))
        if self.muted or not self._connected or volume < _FAINTEST:
            return
        if tone not in self._sounds:
            self._sounds[tone] = pygame.mixer.Sound(buffer=samples(tone).tobytes())
        if channel := self._sounds[tone].play():
            channel.set_volume(volume)
