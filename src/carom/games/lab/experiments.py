"""The Lab's ready-made experiments."""

from carom.games.lab.rules import Experiment, Throw

EXPERIMENTS = {
    "15° against 75°": Experiment(
        "Do 15° and 75° go equally far? What if there is air?",
        (Throw(angle_deg=15), Throw(angle_deg=75), Throw(angle_deg=45)),
        air=False,
    ),
    "The best angle": Experiment(
        "In a vacuum 45° goes farthest. Does it in air?",
        tuple(Throw("tennis", 40, angle) for angle in (30, 38, 45, 55)),
    ),
    "Heavy and light": Experiment(
        "Four balls, one throw. Which does the air slow most?",
        tuple(Throw(ball, 22, 40) for ball in ("baseball", "tennis", "soccer", "table-tennis")),
        ghosts=True,
    ),
    "Backspin and topspin": Experiment(
        "Why does a golfer want backspin?", tuple(Throw("golf", 60, 20, spin) for spin in (3000, 0, -1500))
    ),
    "Drop or throw": Experiment(
        "One is dropped and two are thrown level. Which lands first?",
        tuple(Throw("baseball", speed, 0, height=10) for speed in (0, 6, 12)),
        air=False,
    ),
    "Galileo's tower": Experiment(
        "Do heavy balls fall faster? Try it without air.",
        tuple(Throw(ball, 15, 0, height=25) for ball in ("baseball", "basketball", "table-tennis")),
    ),
    "Into the wind": Experiment(
        "Can a headwind bring a ball back to you?",
        tuple(Throw("tennis", 18, angle) for angle in (30, 55, 75)),
        wind=-12,
    ),
    "On the Moon": Experiment(
        "How far would this go on Earth, where gravity is 9.81 m/s²?",
        (Throw("golf", 15, 45), Throw("golf", 15, 25)),
        air=False,
        gravity=1.62,
    ),
    "Spin and bounce": Experiment(
        "What does spin do to a bounce? Try other ground.",
        tuple(Throw("basketball", 1, 0, spin, 3) for spin in (250, 0, -150)),
        surface="wood",
        bounces=True,
    ),
}
