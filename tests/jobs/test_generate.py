from pathlib import Path

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table, join
from running import refusal, skytune
from scipy import stats


def generate(sky, *options):
    skytune(
        "generate",
        "--sky",
        sky,
        "--rows",
        "20k",
        "-o",
        "a.fits",
        "--partner",
        "b.fits",
        "--overwrite",
        *options,
    )
    table = Table.read("a.fits")
    return SkyCoord(table["ra"], table["dec"])


@pytest.mark.parametrize("sky", ["uniform", "galaxy", "clumps", "field"])
def test_counterparts_share_an_id_and_lie_within_the_offset(sky):
    generate(sky, "--matched", "40%", "--offset", "2arcsec")
    partner = Table.read("b.fits")
    assert len(set(partner["id"])) == 20000
    assert abs(stats.spearmanr(partner["id"], range(20000)).statistic) < 0.03
    pairs = join(Table.read("a.fits"), partner, keys="id")
    offsets = (
        SkyCoord(pairs["ra_1"], pairs["dec_1"])
        .separation(SkyCoord(pairs["ra_2"], pairs["dec_2"]))
        .arcsec
    )
    assert len(pairs) == 8000
    assert 1.99 < offsets.max() <= 2


def test_the_uniform_sky_is_uniform():
    """One seed in a thousand gives p < 0.001, so the spread of p over seeds is tested."""
    skies = [generate("uniform", "--seed", seed) for seed in range(1, 21)]
    for shares in (
        [(np.sin(sky.dec.rad) + 1) / 2 for sky in skies],
        [sky.ra.deg / 360 for sky in skies],
    ):
        p_values = [stats.kstest(share, "uniform").pvalue for share in shares]
        assert stats.kstest(p_values, "uniform").pvalue > 0.001
        assert stats.kstest(np.concatenate(shares), "uniform").pvalue > 0.001


def test_each_sky_has_its_shape():
    assert np.mean(abs(generate("galaxy").galactic.b.deg) < 10) > 0.65
    assert 0.99 < generate("field").separation(SkyCoord(150, 2, unit="deg")).deg.max() <= 1
    clumps = generate("clumps")
    assert np.median(clumps.match_to_catalog_sky(clumps, nthneighbor=2)[1].arcmin) < 2


def test_the_seed_fixes_the_bytes():
    files = []
    for seed in (5, 5, 6):
        generate("galaxy", "--seed", seed)
        files.append(Path("b.fits").read_bytes())
    assert files[0] == files[1] != files[2]


def test_bad_requests_are_refused():
    assert "did you mean 'galaxy'" in refusal("generate", "--sky", "galaxi", "--rows", 1)
    assert "rows: '-5' is negative" in refusal("generate", "--rows", -5)
    assert "memory" in refusal("generate", "--rows", "1e15", "-o", "a.fits")
    assert "different files" in refusal(
        "generate", "--rows", 1, "-o", "a.fits", "--partner", "./a.fits"
    )
    assert "missing/b.fits" in refusal(
        "generate", "--rows", 1, "-o", "a.fits", "--partner", "missing/b.fits"
    )
