"""Proper motion and frames, against ERFA and astropy."""

import erfa
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from astropy.time import Time
from running import refusal, skytune

ROWS = 300


def moved(stars, years):
    """Where ERFA puts them. Its motion in RA leaves out cos(dec)."""
    ra, dec = np.radians(stars["ra"].value), np.radians(stars["dec"].value)
    east, north = (
        np.radians(np.nan_to_num(stars[name].value) / 3.6e6) for name in ("pmra", "pmdec")
    )
    direction = erfa.pmpx(
        ra, dec, east / np.cos(dec), north, 0, 0, np.nan_to_num(years), np.zeros(3)
    )
    return dict(zip(("ra", "dec"), np.degrees(erfa.c2s(direction)), strict=True))


@pytest.fixture
def stars():
    """Of epoch 2016. One is as fast as Barnard's star, one crosses the pole, and one has no motion."""
    random = np.random.default_rng(1)
    table = Table(
        {
            "n": np.arange(ROWS),
            "ra": random.uniform(0, 360, ROWS),
            "dec": random.uniform(-89, 89, ROWS),
            "pmra": random.normal(0, 100, ROWS),
            "pmdec": random.normal(0, 100, ROWS),
        },
        units={"pmra": "mas/yr", "pmdec": "mas/yr"},
    )
    table["pmdec"][:2] = 10362, -5000
    table["dec"][1] = 89.999
    table["ra"][2], table["pmra"][2] = 0.0001, 3000
    table["pmra"][3] = table["pmdec"][3] = np.nan
    table.write("stars.fits")
    return table


def assert_all_found(*options, order=("stars.fits", "seen.fits")):
    done = skytune("match", *order, "--radius", 0.1, "-o", "out.fits", "--overwrite", *options)
    matched = Table.read("out.fits")
    assert list(matched["n_1"]) == list(matched["n_2"]) == list(range(ROWS))
    assert matched["Separation"].max() < 1e-5
    return done.stderr


@pytest.mark.parametrize(
    "epoch",
    ["2000", "J2000.0", "2000-01-01T12:00:00", "JD2451545", "2451545", "51544.5", "B2000.0012775"],
)
def test_a_fixed_epoch_however_it_is_written(stars, epoch):
    Table({"n": stars["n"], **moved(stars, -16.0)}).write("seen.fits")
    assert "stars.fits: 1 row without a proper motion, which stay put" in assert_all_found(
        "--epoch1", 2016, "--epoch", epoch
    )


@pytest.mark.parametrize("form", ["jyear", "jd", "mjd", "isot"])
def test_each_row_of_the_other_table_has_its_own_epoch(stars, form):
    years = np.random.default_rng(2).uniform(1950, 2040, ROWS)
    when = np.ma.array(getattr(Time(years, format="jyear", scale="tt"), form))
    years[7], when[7] = np.nan, "" if form == "isot" else np.nan
    Table({"n": stars["n"], "when": when.data, **moved(stars, years - 2016)}).write("seen.fits")
    assert "seen.fits: 1 row without an epoch" in assert_all_found(
        "--epoch1", 2016, "--epoch2", "when"
    )
    assert_all_found(
        "--epoch2",
        2016,
        "--epoch1",
        "when",
        "--find",
        "best2",
        "--set",
        "distance=libm",
        order=("seen.fits", "stars.fits"),
    )


def test_the_moving_table_has_a_column_of_epochs_and_the_other_is_galactic(stars):
    stars["ref_epoch"] = np.linspace(1991.25, 2016, ROWS)
    place = SkyCoord(**moved(stars, 2020 - stars["ref_epoch"].value), unit="deg").galactic
    Table({"n": stars["n"], "glon": place.l.deg, "glat": place.b.deg}).write("seen.fits")
    stars["pmra"].unit = None
    stars.rename_column("pmdec", "north")
    stars.write("stars.fits", overwrite=True)
    options = "--epoch1", "ref_epoch", "--epoch2", 2020, "--pmdec1", "north"
    assert "column pmra: has no unit" in refusal(
        "match", "stars.fits", "seen.fits", "--radius", 1, *options
    )
    skytune(
        "match",
        "stars.fits",
        "seen.fits",
        "--radius",
        0.1,
        *options,
        "--pmra1",
        "pmra:mas.yr-1",
        "-o",
        "out.fits",
    )
    matched = Table.read("out.fits")
    # astropy's Galactic frame is 25 mas from that of Hipparcos and ERFA.
    assert (len(matched), matched["Separation"].max() < 0.03) == (ROWS, True)


def test_both_tables_move_to_a_common_epoch(stars):
    stars["pmra"], stars["pmdec"] = stars["pmra"] / 100, stars["pmdec"] / 100
    stars["dec"][1] = 0
    stars.write("stars.fits", overwrite=True)
    stars.update(moved(stars, -6.0))
    stars.write("seen.fits")
    assert "--epoch" in refusal(
        "match", "stars.fits", "seen.fits", "--radius", 1, "--epoch1", 2016, "--epoch2", 2010
    )
    assert_all_found("--epoch1", 2016, "--epoch2", 2010, "--epoch", 2013)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            "--epoch 2000",
            "stars.fits: has proper motions in pmra and pmdec; give the epoch of its positions with --epoch1",
        ),
        ("--epoch1 2016", "--epoch2"),
        ("--epoch1 2016 --epoch 16", "'16' is not a year"),
        ("--epoch1 2016 --epoch2 n", 'seen.fits: column n: row 1 holds "0"'),
        ("--epoch1 2016 --epoch 2000 --pmra1 pmra:mas", "not an angle a year"),
    ],
)
def test_an_epoch_is_never_assumed(stars, options, message):
    stars["n", "ra", "dec"].write("seen.fits")
    assert message in refusal("match", "stars.fits", "seen.fits", "--radius", 1, *options.split())
