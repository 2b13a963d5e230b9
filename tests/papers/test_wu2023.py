import numpy as np
import pytest

from assignable.papers.plan import Job
from assignable.papers.wu2023.paper import LEVELS, draw


def test_the_noise_has_the_bands_coefficient_and_sizes_are_in_innovations():
    data = draw("φ in (0.6, 0.9]", 14000, 0, 0)
    assert set(np.unique(data.labels, return_counts=True)[1]) == {2000}
    noise, phis = data.windows[data.labels == "normal", :, 0, 0], np.linspace(0.625, 0.875, 6)
    assert np.mean(noise**2) == pytest.approx(np.mean(1 / (1 - phis**2)), rel=0.05)
    assert np.mean(noise[:, 1:] * noise[:, :-1]) == pytest.approx(np.mean(phis / (1 - phis**2)), rel=0.05)
    assert data.windows[data.labels == "shift down", 24:].mean() == pytest.approx(-2, abs=0.1)


def test_the_six_bands_make_up_the_whole_range():
    _, *bands, whole = LEVELS.values()
    assert len(bands) == 6
    assert np.concatenate(bands) == pytest.approx(whole)


def test_over_all_coefficients_the_product_is_within_a_point_of_the_ceiling():
    ours, ceiling = (
        Job("wu2023", True, f"data set 8, {method}", 0).run().measures[0].value
        for method in ("assignable", "ceiling")
    )
    assert ceiling - 1 <= ours <= ceiling + 0.3
