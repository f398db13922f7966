from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

from core.profiling.bayesian.likelihood import direction_odds
from core.profiling.bayesian.returns import forests
from core.profiling.centres import centre_of_minimum_distance, mean_centre
from core.profiling.decay import kernels_for
from core.profiling.engine import profile
from core.profiling.parameters import CONCENTRATION_SHARES, CONCENTRATIONS
from core.profiling.regions import regions
from core.profiling.settings import ProfileSettings
from core.profiling.travel.distances import BINS_M
from tests.core.profiling.towns import HERE, metres, scatter, sites_at


def test_every_kernel_sums_to_one_and_has_its_reach_as_median():
    kernels = kernels_for(ProfileSettings(reach_m=800))
    radii_m = np.geomspace(BINS_M[0], BINS_M[-1], 5000)
    for log_density in kernels.log_density:
        per_metre = 2 * np.pi * radii_m * np.exp(np.interp(np.log(radii_m), np.log(BINS_M), log_density))
        within = integrate.cumulative_trapezoid(per_metre, radii_m, initial=0)
        assert within[-1] == pytest.approx(1, abs=0.06)
        assert np.interp(within[-1] / 2, within, radii_m) == pytest.approx(800, rel=0.06)


def test_normal_trips_give_the_textbook_posterior():
    settings = ProfileSettings("bayes", metric="euclidean", decay="normal", buffer_m=0, reach_m=1000)
    surface = profile(sites_at(scatter(8, centre=(300, -200))), settings).surface
    variance_km2 = 1 / (2 * np.log(2)) / 8
    assert metres(surface.peak) == pytest.approx([300, -200], abs=45)
    for region in regions(surface):
        assert region.area_km2 == pytest.approx(-2 * np.pi * variance_km2 * np.log(1 - region.level), rel=0.05)


def test_the_power_law_posterior_is_the_product_of_rossmos_terms():
    points = scatter(6)
    surface = profile(sites_at(points), ProfileSettings("bayes", buffer_m=300, reach_m=10_000, bearing_deg=0)).surface
    probes = scatter(200, 500, seed=1)
    distances_m = abs(probes[:, None] - points).sum(2)
    expected = -1.2 * np.log(np.maximum(distances_m, 600 - distances_m)).sum(1)
    error = np.log(surface.density_at(*HERE.to_degrees(*probes.T))) - expected
    assert error.std() < 0.06 * expected.std()


def test_the_determinant_sums_over_every_forest():
    random = np.random.default_rng(1)
    steps, trips = random.random((4, 4)), random.random(4)
    steps += steps.T
    total, as_root = 0.0, np.zeros(4)
    for parents in map(np.array, product(range(4), repeat=4)):
        roots = parents == np.arange(4)
        if roots[parents[parents[parents]]].all():
            weight = np.where(roots, trips, steps[np.arange(4), parents]).prod()
            total, as_root = total + weight, as_root + weight * roots
    log_total, fresh = forests(steps, trips)
    assert log_total == pytest.approx(np.log(total))
    assert fresh == pytest.approx(as_root / total)


def test_direction_odds_integrate_von_mises_over_its_mean():
    angles, means = np.array([0.1, 0.9, -0.4, 2.5, 0.3]), np.linspace(-np.pi, np.pi, 400, endpoint=False)[:, None]
    each = [(2 * np.pi * stats.vonmises.pdf(angles, kappa, means)).prod(1).mean() for kappa in CONCENTRATIONS]
    headings = np.array([np.cos(angles), np.sin(angles)])[..., None]
    assert direction_odds(headings, np.ones(5)) == pytest.approx([CONCENTRATION_SHARES @ each], rel=0.01)


def test_centres_of_a_right_angle():
    sites = sites_at([(0, 0), (900, 0), (0, 900)])
    assert metres(mean_centre(sites)) == pytest.approx([300, 300], abs=0.1)
    assert metres(centre_of_minimum_distance(sites)) == pytest.approx([900 * (3 - 3**0.5) / 6] * 2, abs=0.5)
