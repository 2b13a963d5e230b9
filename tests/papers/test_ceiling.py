import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.stats import chi2, multivariate_normal, ncx2, norm

from assignable.papers.ceiling import bayes_accuracy, from_autoregression, from_signed, from_t2
from assignable.process.model import Process
from assignable.simulation.dataset import Family, draw_dataset

COVARIANCE = np.array([[1, 0.6], [0.6, 1]])
PRECISION, SOURCE = np.linalg.inv(COVARIANCE), np.array([1, 0])
VALUES = np.random.default_rng(0).normal(size=(4, 3, 2)) * 2
CURVES = np.array([[0.5, 1.5, -3.0]])


def test_the_ceiling_for_one_known_shift_is_the_normal_integral():
    families = [Family("normal"), Family("shift", [0.8], sources=[SOURCE])]
    test = draw_dataset(Process.given([0, 0], COVARIANCE), families, 20000, 4)
    found = bayes_accuracy(test, families, from_signed(test.windows[:, :, 0], PRECISION, SOURCE))
    # The shift is 0.8 / √(1 - 0.6²) = 1 deviation in each of four rows: the classes lie 2 apart.
    assert found.accuracy == pytest.approx(norm.cdf(1), abs=3 * found.standard_error)


@pytest.mark.parametrize("switched", [False, True])
def test_the_t2_observer_uses_the_noncentral_chi_square(switched):
    t2 = np.einsum("ntj,jk,ntk->nt", VALUES, PRECISION, VALUES)
    ratios = ncx2.pdf(t2, 2, CURVES**2 * PRECISION[0, 0]) / chi2.pdf(t2, 2)
    expected = np.log((ratios + 1) / 2 if switched else ratios).sum(axis=1)
    assert from_t2(VALUES, PRECISION, SOURCE)(CURVES, switched)[:, 0] == pytest.approx(expected, abs=1e-3)


def test_the_autoregressive_observer_sums_stationary_densities():
    series, phis = VALUES[:, :, 0], np.array([-0.5, 0.8])
    density = sum(
        multivariate_normal(CURVES[0], toeplitz(phi ** np.arange(3)) / (1 - phi**2)).pdf(series)
        for phi in phis
    )
    found = from_autoregression(series, phis)(CURVES, False)[:, 0]
    assert found == pytest.approx(np.log(density) + 1.5 * np.log(2 * np.pi))
