"""Joins, columns, errors, keys, several tables and groups, against brute force and STILTS."""

import re

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from running import needs, refusal, run, skytune
from scipy.sparse.csgraph import connected_components

FIRST_ID = 4295806720123456789
JOINS = ["1and2", "1or2", "all1", "all2", "1not2", "2not1", "1xor2"]


def scatter(name, rows, seed):
    """A field 3 arcmin wide across the seam, whose first row has no position."""
    random = np.random.default_rng(seed)
    table = Table(
        {
            "id": FIRST_ID + np.arange(rows),
            "ra": random.uniform(-0.05, 0.05, rows) % 360,
            "dec": random.uniform(59.975, 60.025, rows),
            "err": random.lognormal(0.5, 0.8, rows),
            "band": random.choice(["g", "r", "i"], rows),
            "visit": random.integers(1, 4, rows),
        },
        units={"err": "arcsec"},
    )
    table["dec"][0] = np.nan
    table.write(name)
    return table


@pytest.fixture
def tables():
    return [
        scatter(name, rows, rows)
        for name, rows in [("a.fits", 150), ("b.fits", 120), ("c.fits", 200)]
    ]


def separations(first, second):
    one, other = (
        SkyCoord(table["ra"].value, table["dec"].value, unit="deg") for table in (first, second)
    )
    return one[:, None].separation(other[None, :]).arcsec


def result(command, *arguments):
    skytune(command, *arguments, "-o", "out.fits", "--overwrite")
    return Table.read("out.fits")


def match(*options):
    return result("match", "a.fits", "b.fits", *options)


def rows_of(table, *suffixes):
    columns = [table["id" + suffix].tolist() for suffix in suffixes or ("_1", "_2")]
    return [
        tuple(None if id_ is None else id_ - FIRST_ID for id_ in ids)
        for ids in zip(*columns, strict=True)
    ]


def pairs_in(qualifies):
    return [tuple(pair) for pair in np.argwhere(qualifies).tolist()]


@pytest.mark.parametrize("join", JOINS)
def test_each_join_keeps_its_rows_in_order_and_ids_exact(tables, join):
    apart = separations(*tables[:2])
    pairs = pairs_in(apart <= 8)
    expected = pairs * (join in ("1and2", "1or2", "all1", "all2"))
    if join in ("1or2", "all1", "1not2", "1xor2"):
        expected += [(row, None) for row in set(range(150)) - {row for row, _ in pairs}]
    expected.sort(key=lambda pair: pair[0])
    if join in ("1or2", "all2", "2not1", "1xor2"):
        expected += [(None, row) for row in sorted(set(range(120)) - {row for _, row in pairs})]
    joined = match("--radius", 8, "--find", "all", "--join", join, "--set", "block_rows=7")
    assert rows_of(joined) == expected
    assert joined["Separation"].tolist() == [
        None if None in pair else pytest.approx(apart[pair]) for pair in expected
    ]
    assert joined.colnames[-3:] == ["GroupID", "GroupSize", "Separation"]


@needs("stilts")
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            "--radius 8 --find best1 --join 1or2",
            ["matcher=sky", "params=8", "find=best1", "join=1or2", "values{}=ra dec"],
        ),
        (
            "--error1 err --error2 err --find all --join all2",
            ["matcher=skyerr", "params=4", "find=all", "join=all2", "values{}=ra dec err"],
        ),
        (
            "--radius 15 --key band --find best2",
            ["matcher=sky+exact", "params=15", "find=best2", "values{}=ra dec band"],
        ),
    ],
)
@pytest.mark.usefixtures("tables")
def test_the_same_rows_as_stilts(ours, theirs):
    words = [*theirs[:-1], theirs[-1].format(1), theirs[-1].format(2)]
    run(
        [
            "stilts",
            "tmatch2",
            "in1=a.fits",
            "in2=b.fits",
            *words,
            "ofmt=fits-basic",
            "out=theirs.fits",
        ]
    )
    assert sorted(rows_of(match(*ours.split())), key=str) == sorted(
        rows_of(Table.read("theirs.fits")), key=str
    )


def test_outer_joins_with_an_empty_table(tables):
    tables[1][:0].write("b.fits", overwrite=True)
    assert rows_of(match("--radius", 8, "--join", "1or2")) == [(row, None) for row in range(150)]


def test_nearest_partners_beyond_a_least_radius(tables):
    apart = separations(*tables[:2])
    apart[~((apart >= 5) & (apart <= 30))] = np.inf
    for options, axis in [([], 1), (["--find", "best2"], 0)]:
        ranks = apart.argsort(axis, stable=True).argsort(axis)
        assert rows_of(
            match("--radius", 30, "--min-radius", 5, "--nearest", 3, *options)
        ) == pairs_in((ranks < 3) & (apart < np.inf))


def test_errors_summed_scaled_fixed_and_capped(tables):
    apart = separations(*tables[:2])
    one, other = np.array(tables[0]["err"])[:, None], np.array(tables[1]["err"])[None, :]
    for options, limit in [
        (
            "--error1 err --error2 err --error-sum quadrature --error-scale 3",
            3 * np.hypot(one, other),
        ),
        ("--error1 err:arcmin --error2 500mas --radius 40", np.minimum(60 * one + 0.5, 40)),
        ("--error2 err", other),
    ]:
        assert rows_of(match("--find", "all", *options.split())) == pairs_in(apart <= limit)


def test_rows_without_an_error_or_a_key_are_counted_and_match_nothing():
    key = np.ma.array([1, 1, 0, 1], mask=[0, 0, 1, 0])
    Table({"ra": [1.0] * 4, "dec": [2.0] * 4, "e": [np.nan, -1, 1, 1], "k": key}).write("a.fits")
    done = skytune(
        "match", "a.fits", "a.fits", "--error1", "e:mas", "--key", "k", "--find", "all", "--pairs"
    )
    assert done.stdout.split() == ["Row_1,Row_2,Separation", "3,0,0.0", "3,1,0.0", "3,3,0.0"]
    assert "2 rows with a null or negative error" in done.stderr
    assert "1 row without a key" in done.stderr


@pytest.mark.parametrize("kind", ["i2", "f8", "U1"])
def test_keys_match_across_types(tables, kind):
    tables[1]["other"] = tables[1]["visit"].astype(kind)
    tables[1].write("b.fits", overwrite=True)
    equal = np.array(tables[0]["visit"])[:, None] == np.array(tables[1]["visit"])[None, :]
    assert rows_of(
        match("--radius", 15, "--key1", "visit", "--key2", "other", "--find", "all")
    ) == pairs_in((separations(*tables[:2]) <= 15) & equal)


@pytest.mark.usefixtures("tables")
def test_chosen_columns_and_pairs_alone():
    whole = match("--radius", 8, "--join", "all1")
    chosen = match("--radius", 8, "--join", "all1", "--columns", "separation,band_2,id_1")
    assert chosen.colnames == ["Separation", "band_2", "id_1"]
    assert all(chosen[name].tolist() == whole[name].tolist() for name in chosen.colnames)
    pairs = match("--radius", 8, "--join", "all1", "--pairs")
    assert pairs.colnames == ["Row_1", "Row_2", "Separation"]
    assert list(zip(pairs["Row_1"].tolist(), pairs["Row_2"].tolist(), strict=True)) == rows_of(
        whole
    )


@pytest.mark.parametrize("join", ["1and2", "all1", "1or2", "1not2"])
def test_three_tables_are_each_matched_to_the_first(tables, join):
    partners = [
        dict(rows_of(result("match", "a.fits", name, "--radius", 8)))
        for name in ("b.fits", "c.fits")
    ]
    rows = [(row, partners[0].get(row), partners[1].get(row)) for row in range(150)]
    expected = [
        row
        for row in rows
        if row.count(None) == {"1and2": 0, "1not2": 2}.get(join, row.count(None))
    ]
    if join == "1or2":
        expected += [(None, row, None) for row in range(120) if row not in partners[0].values()]
        expected += [(None, None, row) for row in range(200) if row not in partners[1].values()]
    apart = separations(tables[0], tables[2])
    tables[2].rename_column("ra", "x")
    tables[2].write("c.fits", overwrite=True)
    joined = match("c.fits", "--radius", 8, "--ra3", "x", "--join", join)
    assert rows_of(joined, "_1", "_2", "_3") == expected
    assert joined.colnames[-2:] == ["Separation_2", "Separation_3"]
    assert joined["Separation_3"].tolist() == [
        None if None in (row, third) else pytest.approx(apart[row, third])
        for row, _, third in expected
    ]


def test_the_summary(tables):
    apart = separations(*tables[:2])
    near = apart <= 8
    summary = skytune("match", "a.fits", "b.fits", "--radius", 8, "--find", "all").stderr
    matched = near.any(1).sum(), near.any(0).sum()
    assert (
        f"a.fits: 150 rows, positions from ra and dec (icrs); {matched[0]} matched, {150 - matched[0]} unmatched"
        in summary
    )
    assert f"(icrs); {matched[1]} matched, {120 - matched[1]} unmatched" in summary
    assert "b.fits: 1 row without a valid position" in summary
    assert (
        f"{near.sum()} pairs within 8 arcsec (--find all); median separation {np.median(apart[near]):.3g} arcsec"
        in summary
    )
    # The tables are unrelated, so every pair is by chance.
    assert 0.5 < float(re.search(r"about (\d+) would", summary)[1]) / near.sum() < 2


@pytest.mark.parametrize("keyed", [False, True])
def test_groups_are_the_connected_components(tables, keyed):
    table = tables[2]
    table["ra"][5], table["dec"][5], table["band"][5] = (
        table["ra"][6],
        table["dec"][6],
        table["band"][6],
    )
    table.write("c.fits", overwrite=True)
    bands = np.array(table["band"])
    labels = connected_components(
        (separations(table, table) <= 9) & ((bands[:, None] == bands) | (not keyed))
    )[1]
    sizes = np.bincount(labels)[labels]
    options = ["c.fits", "--radius", 9, *["--key", "band"] * keyed]

    grouped = result("group", *options)
    assert grouped["GroupSize"].tolist() == [size if size > 1 else None for size in sizes]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels[sizes > 1]), 1)}
    assert grouped["GroupID"].tolist() == [numbers.get(label) for label in labels]
    assert list(result("group", *options, "--action", "keep0")["id"]) == list(
        table["id"][sizes == 1]
    )
    assert list(result("group", *options, "--action", "keep1")["id"]) == list(
        table["id"][np.unique(labels, return_index=True)[1]]
    )


@needs("stilts")
@pytest.mark.usefixtures("tables")
def test_groups_equal_stilts_and_can_be_found_again():
    run(
        [
            "stilts",
            "tmatch1",
            "in=c.fits",
            "matcher=sky",
            "params=9",
            "values=ra dec",
            "action=identify",
            "ofmt=fits-basic",
            "out=theirs.fits",
        ]
    )
    again = result("group", "theirs.fits", "--radius", 9)
    assert again["GroupSize"].tolist() == again["GroupSize_old"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--radius 1 --error1 visit", "a.fits: column visit: has no unit; give it as visit:UNIT"),
        ("--error1 er", "did you mean 'err'"),
        ("--radius 1 --min-radius 2", "--min-radius is above --radius"),
        ("--radius 1 --nearest 2 --find best", "best1 or best2"),
        ("--radius 1 --nearest 0", "at least 1"),
        ("--radius 1 --key1 band", "both --key1 and --key2"),
        ("--radius 1 --columns id", "did you mean 'id_1'"),
        ("--radius 1 --ra3 x", "only 2 tables"),
        ("--radius 1 c.fits --find all", "three or more"),
        ("--radius 1 c.fits --join 2not1", "three or more"),
        ("--radius 1 --epoch 2016", "no table has proper motions"),
    ],
)
@pytest.mark.usefixtures("tables")
def test_options_that_do_not_fit_are_refused(options, message):
    assert message in refusal("match", "a.fits", "b.fits", *options.split(), "-o", "out.fits")


def test_an_output_that_cannot_fit_is_refused_with_its_size():
    skytune("generate", "--rows", "500k", "-o", "a.fits")
    message = refusal(
        "match", "a.fits", "a.fits", "--radius", "90deg", "--find", "all", "-o", "out.fits"
    )
    assert re.search(r"about 12\d,\d+,\d+,\d+ pairs .* TB", message)
