import warnings

import numpy as np
import pytest
import skytune


@pytest.fixture(autouse=True)
def _no_unexpected_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", skytune.SkytuneWarning)
        yield


@pytest.fixture
def field():
    """Two crowded catalogues across RA 0, whose positions float32 holds exactly."""
    random = np.random.default_rng(1)

    def scatter(rows, centre):
        return (centre + random.integers(-2000, 2000, rows) / 2**15) % 360

    return scatter(300, 0), scatter(300, 40), scatter(200, 0), scatter(200, 40)


@pytest.fixture
def stars():
    """Columns of 40,000 rows, which is several batches, over the whole sky."""
    random = np.random.default_rng(2)
    rows = 40_000
    return {
        "id": np.arange(rows),
        "ra": random.uniform(0, 360, rows),
        "dec": np.degrees(np.arcsin(random.uniform(-1, 1, rows))),
        "mag": random.normal(15, 2, rows),
        "band": random.integers(0, 3, rows).astype(np.int16),
    }
