"""`skytune match` against independent answers."""

import csv
import io

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import SkyCoord, search_around_sky
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st
from running import SHARED, needs, needs_shared, run, skytune

NGC188 = SHARED / "sky" / "ngc188_gaia.fits", SHARED / "sky" / "ngc188_2mass.fits"


def match(first, second, radius, *options):
    skytune("match", first, second, "--radius", radius, "-o", "out.fits", "--overwrite", *options)
    return Table.read("out.fits")


def crowded():
    skytune("generate", "--sky", "field", "--rows", "20k", "-o", "a.fits", "--partner", "b.fits")
    return Table.read("a.fits"), Table.read("b.fits")


@needs_shared
@pytest.mark.parametrize(
    ("find", "pairs"),
    [("all", 4164), ("best", 4125), ("best1", 4163), ("best2", 4126), ("mutual", 4125)],
)
def test_ngc188_counts(find, pairs):
    matched = match(*NGC188, "1arcsec", "--find", find)
    assert len(matched) == pairs
    gaia = SkyCoord(matched["ra"], matched["dec"])
    separations = gaia.separation(SkyCoord(matched["RAJ2000"], matched["DEJ2000"])).arcsec
    np.testing.assert_allclose(matched["Separation"], separations, atol=1e-9)
    assert ("GroupID" in matched.colnames) == (find in ("all", "best1", "best2"))


@needs_shared
@needs("stilts")
@pytest.mark.parametrize("find", ["all", "best", "best1", "best2"])
def test_ngc188_equals_stilts_cell_for_cell(find):
    inputs = [f"in1={NGC188[0]}", "values1=ra dec", f"in2={NGC188[1]}", "values2=RAJ2000 DEJ2000"]
    run(
        [
            "stilts",
            "tmatch2",
            "matcher=sky",
            "params=1",
            f"find={find}",
            *inputs,
            "ofmt=fits-basic",
            "out=theirs.fits",
        ]
    )
    ours, theirs = match(*NGC188, 1, "--find", find), Table.read("theirs.fits")
    assert ours.colnames == theirs.colnames
    for table in ours, theirs:
        table.sort(["source_id", "_2MASS"])
    for name in ours.colnames:
        mask = np.ma.getmaskarray(ours[name])
        assert np.array_equal(mask, np.ma.getmaskarray(theirs[name])), name
        left, right = np.asarray(ours[name])[~mask], np.asarray(theirs[name])[~mask]
        if name == "Separation":
            np.testing.assert_allclose(left, right, atol=1e-8)
        elif name == "GroupID":
            assert len(set(zip(left, right, strict=True))) == len(set(left)) == len(set(right))
        else:
            assert np.array_equal(left, right), name


def test_a_crowded_field_equals_astropy():
    first, second = crowded()
    coordinates = [SkyCoord(table["ra"], table["dec"]) for table in (first, second)]
    rows1, rows2, _, _ = search_around_sky(*coordinates, 40 * u.arcsec)
    order = np.lexsort([rows2, rows1])
    matched = match("a.fits", "b.fits", "40arcsec", "--find", "all")
    assert np.array_equal(matched["id_1"], first["id"][rows1[order]])
    assert np.array_equal(matched["id_2"], second["id"][rows2[order]])

    nearest, separations, _ = coordinates[0].match_to_catalog_sky(coordinates[1])
    matched = match("a.fits", "b.fits", "40arcsec", "--find", "best1")
    assert np.array_equal(matched["id_2"], second["id"][nearest[separations.arcsec <= 40]])


def test_long_crowded_tables_give_one_answer_under_each_index():
    skytune("generate", "--sky", "clumps", "--rows", "150k", "-o", "a.fits", "--partner", "b.fits")
    first, second = (
        SkyCoord(table["ra"], table["dec"]) for table in map(Table.read, ["a.fits", "b.fits"])
    )
    expected = len(search_around_sky(first, second, 10 * u.arcsec)[0])
    answers = [
        match("a.fits", "b.fits", 10, "--find", "all", "--set", f"index={index}")
        for index in ("hash", "sorted")
    ]
    assert len(answers[0]) == expected > 150_000
    for name in ("id_1", "id_2", "GroupSize"):
        assert np.array_equal(answers[0][name], answers[1][name])


# A coarse lattice, so that poles, the seam, repeats and exact ties all come up.
points = st.lists(st.tuples(st.integers(-2, 9), st.integers(-3, 3)), min_size=1, max_size=12)


@given(
    points, points, st.sampled_from([0.001, 31, 50, 100, 170]), st.sampled_from(["tree", "sorted"])
)
def test_any_small_tables_equal_astropy(first, second, radius, index):
    coordinates = []
    for name, rows in [("a.fits", first), ("b.fits", second)]:
        ra, dec = (np.array(rows) * [45.0, 30.0]).T
        Table({"n": range(len(rows)), "ra": ra, "dec": dec}).write(name, overwrite=True)
        coordinates.append(SkyCoord(ra, dec, unit="deg"))
    separations = coordinates[0][:, None].separation(coordinates[1][None, :]).deg
    matched = match("a.fits", "b.fits", f"{radius}deg", "--find", "all", "--set", f"index={index}")
    rows1, rows2 = np.nonzero(separations <= radius)
    assert (list(matched["n_1"]), list(matched["n_2"])) == (list(rows1), list(rows2))
    np.testing.assert_allclose(matched["Separation"] / 3600, separations[rows1, rows2], atol=1e-11)


def test_no_name_is_written_twice():
    Table({"ra": [1.0], "dec": [2.0], "x": [1], "x_1": [2], "separation": [3]}).write("a.fits")
    Table({"RA": [1.0], "DEC": [2.0], "X": [4], "y": [5]}).write("b.fits")
    matched = match("a.fits", "b.fits", 1)
    assert dict(matched[0]) == {
        "ra_1": 1,
        "dec_1": 2,
        "x_1_1": 1,
        "x_1": 2,
        "separation_1": 3,
        "RA_2": 1,
        "DEC_2": 2,
        "X_2": 4,
        "y": 5,
        "Separation": 0,
    }


def test_without_an_output_the_table_is_printed_as_csv():
    names = ['a,"b"', ""]
    ids = np.ma.array([4295806720123456789, 0], mask=[False, True])
    Table({"ra": [0.1, 5], "dec": [2.0, 2], "name": names, "id": ids}).write("a.fits")
    done = skytune("match", "a.fits", "a.fits", "--radius", "1")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["ra_1"], row["name_2"], row["id_1"]) for row in rows] == [
        ("0.1", 'a,"b"', "4295806720123456789"),
        ("5.0", "", ""),
    ]
    assert "2 pairs" in done.stderr


def test_rows_without_a_position_are_counted_and_match_nothing():
    Table({"ra": [0, np.nan, 0, 360], "dec": [np.nan, 0, 91, 0.0]}).write("a.fits")
    Table({"ra": [0.0], "dec": [0.0]}).write("b.fits")
    done = skytune("match", "a.fits", "b.fits", "--radius", "180deg", "--find", "all")
    assert "a.fits: 3 rows without a valid position" in done.stderr
    assert done.stdout.splitlines()[1:] == ["360.0,0.0,0.0,0.0,,,0.0"]


def test_an_empty_table_gives_an_empty_result(catalogues):
    skytune("generate", "--rows", 0, "-o", "empty.fits")
    matched = match("empty.fits", catalogues[0], 1, "--find", "all")
    assert (len(matched), len(matched.colnames)) == (0, 13)
