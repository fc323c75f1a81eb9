"""The Lab's page must say what its window says."""

import csv
import random
from pathlib import Path
from urllib.parse import urlencode

import pytest
from command_line import printed, refusal
from visitor import PHONE

from carom.games.lab import collision, exports, flights
from carom.games.lab.answers import Findings
from carom.games.lab.chart import Chart
from carom.games.lab.experiments import EXPERIMENTS, LAB, LETTERS
from carom.games.lab.track import Track

_RUN_THROUGH = """async (address) => {
  await new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    location.hash = address;
  });
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const guesses = texts(".guesses button");
  const clock = document.querySelector(".transport [type=range]");
  clock.value = clock.max;
  clock.dispatchEvent(new Event("input"));
  return [...texts("h1"), guesses, ...texts(".card > *")];
}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "lab.html"
    printed("lab --export", path)
    return path


def findings_of(experiment, balls):
    return Findings(experiment, balls, collision.measure if experiment.apparatus == "collision" else flights.measure)


def shuffled(experiment, rng):
    """Its balls with a few settings changed, and the address for them."""
    balls, fields = experiment.start(), {"experiment": experiment.title}
    free = [name for name in balls[0] if name not in experiment.fixed]
    for name in rng.sample(free, rng.randrange(4)):
        control, ball = LAB.settings[name], rng.randrange(len(balls))
        steps = rng.randint(0, round((control.span[1] - control.span[0]) / control.step))
        value = rng.choice(control.options) if control.options else round(control.span[0] + steps * control.step, 2)
        balls = experiment.changed(balls, ball, name, value)
        fields[f"{LETTERS[ball]}.{name}" if experiment.varies(name) else name] = value
    return balls, fields


def test_every_experiment_is_asked_and_answered_as_in_the_window(visit, lab):
    page, rng = visit(lab), random.Random(0)
    assert page.page.get_by_label("Experiment", exact=True).locator("option").all_inner_texts() == list(EXPERIMENTS)
    for turn, experiment in enumerate(LAB.experiments * 12):
        balls, fields = shuffled(experiment, rng)
        findings = findings_of(experiment, balls)
        answer, guess = findings.answer(), rng.choice(findings.guesses())
        verdict = "You were right! " if guess in answer.right else "Not this time. " if answer.right else ""
        *shown, reason = page.page.evaluate(_RUN_THROUGH, urlencode(fields | {"guess": guess}) + "&" * (turn + 1))
        assert shown == [findings.fill(experiment.question), findings.guesses(), verdict + answer.words], fields
        assert reason.replace("\N{NO-BREAK SPACE}", " ") == answer.reason, fields


@pytest.mark.parametrize(("title", "stage"), [("Heavy and light", Chart), ("Collision", Track)])
def test_the_download_is_the_windows(visit, lab, tmp_path, title, stage):
    exports.write_csv(stage(findings_of(EXPERIMENTS[title], EXPERIMENTS[title].start())), tmp_path / "a.csv")
    expected = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8").splitlines()))
    rows = visit(f"{lab.as_uri()}#{urlencode({'experiment': title})}").download()
    assert (list(rows[0]), len(rows)) == (list(expected[0]), len(expected))
    for ours, theirs in zip(rows[::25], expected[::25], strict=True):
        for cell, wanted in zip(ours.values(), theirs.values(), strict=True):
            assert cell == wanted or float(cell) == pytest.approx(float(wanted), rel=1e-6, abs=1e-9)


def test_a_guess_launches_and_results_wait_until_they_are_seen(visit, lab):
    page = visit(lab, PHONE)
    assert [row["Carry"] for row in page.table("Carry")] == ["?", "?"]
    page.press("4×")
    page.page.get_by_role("button", name="A tie").tap()
    page.page.get_by_text("You were right!").wait_for()
    assert page.figures("Carry") == pytest.approx([20**2 / 2 / 9.81] * 2, abs=0.005)
    assert page.fits()


def test_added_balls_and_their_settings_come_back_from_the_address(visit, lab):
    page = visit(lab)
    page.page.get_by_label("Experiment", exact=True).select_option("Heavy and light")
    page.press("Add a ball")
    page.type("Speed", 30)
    page.page.keyboard.press("2")
    again = visit(page.address("guess="))
    assert [row["Ball"] for row in again.table("Carry")] == [row["Ball"] for row in page.table("Carry")]
    assert (len(again.table("Carry")), again.reads("Speed")) == (4, 30)
    assert again.page.locator(".guesses [aria-pressed=true]").inner_text() == "B (baseball, 145 g)"


def test_the_page_that_the_readme_links_opens(visit):
    page = visit(Path(__file__).parents[2] / "docs" / "lab.html")
    assert page.page.get_by_label("Experiment", exact=True).locator("option").all_inner_texts() == list(EXPERIMENTS)


def test_export_needs_no_window_and_a_pages_name(lab, tmp_path):
    assert lab.stat().st_size < 1e6
    assert ".html" in refusal("lab --export", tmp_path / "lab.png")
    assert "no window" in refusal("lab --demo --export", tmp_path / "lab.html")
    assert list(tmp_path.iterdir()) == []
