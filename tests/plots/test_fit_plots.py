"""The picture of a fit shows its points, its path and its residuals."""

import numpy as np
import pytest

from carom import InputError, Launch, fit, plots, simulate
from carom.plots.style import new_figure


def fitted(velocity):
    times = np.linspace(0, 0.6, 40)
    positions = simulate("soccer", Launch(velocity, position=(0, 0, 3))).sample(times).position
    positions[20, 2] += 0.5
    return fit("soccer", times, positions)


def test_points_outliers_path_and_prediction_are_drawn_in_the_chosen_units():
    result = fitted((8, 1, 2))
    ax = plots.plot_fit(result, new_figure().add_subplot(), units="imperial")
    lines = {line.get_label(): line.get_xydata() * 0.3048 for line in ax.lines}
    assert lines["Points"] == pytest.approx(np.delete(result.positions, 20, axis=0)[:, ::2])
    assert lines["Outliers"][0] == pytest.approx(result.positions[20, ::2])
    assert lines["Fit"][-1] == pytest.approx(result.positions[-1, ::2], abs=1e-4)
    assert lines["Predicted"][:, 1].min() == pytest.approx(0.11)


@pytest.mark.parametrize(
    ("velocity", "titles"),
    [((8, 1, 2), ["From the side", "From above"]), ((8, 0, 2), ["From the side"]), ((0, 0, 0), ["Over time"])],
)
def test_the_sheet_has_the_views_that_suit_the_track(velocity, titles):
    figure = plots.fit_figure(fitted(velocity))
    assert [ax.get_title("left") for ax in figure.axes] == [*titles, "Residuals"]


def test_an_unknown_view_is_refused():
    with pytest.raises(InputError, match="Did you mean 'residuals'"):
        plots.plot_fit(fitted((8, 0, 2)), view="residual")
