"""Drag, lift and spin decay of the preset balls.

A function's arguments are the coefficients that validation/ fits, and its defaults are the fitted values.
Figures credited to a paper are second-hand: they come from public code and notes that cite it.
Tables are smooth and end nearly flat, because a kink shortens the integrator's steps.
"""

import numpy as np

from carom.model.aero import Aero, Curve

_SOCCER_CRISIS = 1.78e5
"""The Reynolds number at the middle of Goff and Carre's drag crisis: 12.19 m/s in sea-level air."""
_SOCCER_FLOW = (0.48, 0.815, 1.0, 1.185, 1.55)
_SOCCER_SUBCRITICAL_SHARE = (1.0, 0.85, 0.5, 0.15, 0.0)
"""Their logistic curve (2009, 2010), over the Reynolds number as a share of that at its middle."""
_SOCCER_SUBCRITICAL_DRAG, _SOCCER_SPINNING_DRAG = 0.501, 0.30
_SOCCER_SPIN_RATIOS = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5)
_SOCCER_SPIN_DRAG_SHARE = (0.0, 0.07, 0.32, 0.67, 0.96, 1.0)
"""Their 0.4127 S^0.3056, as a share of the way from the drag without spin up to its cap."""
_SOCCER_LIFT = Curve([0.0, 0.17, 0.26, 0.295, 0.31], spin_ratio=[0.0, 0.1, 0.2, 0.35, 0.71])
"""Goff and Carre."""


def soccer(*, crisis: float = 0.655, fast_drag: float = 0.135) -> Aero:
    """Drag falls through the crisis to a level that spin raises. About a tenth of the spin goes in 40 m.

    `crisis` is where that happens, as a share of Goff and Carre's Reynolds number. Their ball had a
    `fast_drag` of 0.155. The fit asks for 0.126, but is not followed so far below the least drag that
    any one flight of the match shows, 0.14.
    """
    fast = fast_drag + (_SOCCER_SPINNING_DRAG - fast_drag) * np.array(_SOCCER_SPIN_DRAG_SHARE)
    drag = fast + np.outer(_SOCCER_SUBCRITICAL_SHARE, _SOCCER_SUBCRITICAL_DRAG - fast)
    reynolds = [share * crisis * _SOCCER_CRISIS for share in _SOCCER_FLOW]
    return Aero(
        drag=Curve(drag.tolist(), reynolds=reynolds, spin_ratio=_SOCCER_SPIN_RATIOS), lift=_SOCCER_LIFT, spin_decay=3e-4
    )


_GOLF_REYNOLDS = (0.3e5, 0.7e5, 1.1e5, 2.2e5)
_GOLF_SPIN_RATIOS = (0.0, 0.1, 0.25, 0.5, 1.0)
_GOLF_SUBCRITICAL_DRAG = 0.45
"""Between Lyu (2018) and the slowest runs of Bearman and Harvey (1976)."""
_GOLF_FIRST_SPIN_DRAG = 0.02
"""What a spin ratio of 0.1 adds, by Smits and Smith (1994)."""
_GOLF_LAST_DRAG, _GOLF_LAST_LIFT = 0.52, 0.46
"""At a spin ratio of 1, by Bearman and Harvey."""


def golf(
    *,
    drag_low: float = 0.2215,
    drag_mid: float = 0.3135,
    drag_high: float = 0.352,
    lift_low: float = 0.1725,
    lift_mid: float = 0.2836,
    lift_high: float = 0.367,
    crisis_share: float = 0.156,
    fast_rise: float = 0.0439,
) -> Aero:
    """Low, mid and high are spin ratios of 0.1, 0.25 and 0.5. Spin decays as Smits and Smith found.

    `crisis_share` is how much of the drag crisis remains at Re = 70,000, and `fast_rise` is the drag
    that comes back between 110,000 and 220,000.
    """
    least = np.array([drag_low - _GOLF_FIRST_SPIN_DRAG, drag_low, drag_mid, drag_high, _GOLF_LAST_DRAG])
    crisis = np.maximum(_GOLF_SUBCRITICAL_DRAG - least, 0)
    drag = np.array([least + crisis, least + crisis_share * crisis, least, least + fast_rise])
    return Aero(
        drag=Curve(drag.tolist(), reynolds=_GOLF_REYNOLDS, spin_ratio=_GOLF_SPIN_RATIOS),
        lift=Curve([0.0, lift_low, lift_mid, lift_high, _GOLF_LAST_LIFT], spin_ratio=_GOLF_SPIN_RATIOS),
        spin_decay=2e-5,
    )


def _saturating_lift(inverse_limit: float, inverse_slope: float) -> Curve:
    """Cl = 1 / (inverse_limit + inverse_slope / S), the form of Stepanek's and Nathan's laws."""
    ratios = (0.0, 0.12, 0.3, 0.7, 2.0)
    return Curve([s / (inverse_limit * s + inverse_slope) for s in ratios], spin_ratio=ratios)


_BASEBALL_REYNOLDS = (0.2e5, 0.55e5, 0.9e5, 1.25e5, 1.6e5, 1.95e5, 2.3e5, 2.65e5)
_BASEBALL_SLOW_SHARE = (1.0, 0.985, 0.88, 0.48, 0.095, 0.014, 0.002, 0.0)
"""An estimate of where drag rises: below 33 m/s, which few of the measured pitches are."""
_BASEBALL_SLOW_DRAG = 0.5
"""That of any sphere below its crisis. Without the rise, fly balls go a tenth too far."""


def baseball(*, fast_drag: float = 0.321) -> Aero:
    """Nathan's lift, 1.12 S / (0.583 + 2.333 S). Spin decay is an estimate: that of a golf ball."""
    drag = [fast_drag + share * (_BASEBALL_SLOW_DRAG - fast_drag) for share in _BASEBALL_SLOW_SHARE]
    return Aero(
        drag=Curve(drag, reynolds=_BASEBALL_REYNOLDS),
        lift=_saturating_lift(2.333 / 1.12, 0.583 / 1.12),
        spin_decay=2e-5,
    )


def table_tennis(*, drag: float = 0.524, lift_slope: float = 0.25) -> Aero:
    """Lift is in proportion to spin. Spin decay is an estimate: 3% over the length of the table."""
    return Aero(drag=drag, lift_slope=lift_slope, spin_decay=2e-4)


TENNIS = Aero(drag=0.507, lift=_saturating_lift(2.022, 0.981), spin_decay=1.3e-4)
"""Drag by Cross and Lindsey (2014), lift by Stepanek (1988), and six and a half times golf's spin decay."""

BASKETBALL = Aero(drag=0.54, lift=TENNIS.lift, spin_decay=3e-4)
"""Estimates: a commonly quoted drag, a tennis ball's lift and a football's spin decay."""
