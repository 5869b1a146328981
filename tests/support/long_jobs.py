"""Small inputs that make every border matter, and jobs on them that use every path of a long run."""

import numpy as np
import pyarrow as pa
from astropy.table import MaskedColumn, Table
from tables import read


def crowded_table(rows, seed):
    """A field across RA 0 where most rows have rivals at 20 arcsec, a polar cap, and a ring."""
    random = np.random.default_rng(seed)
    ra = random.uniform(-0.03, 0.03, rows)
    dec = random.uniform(10, 10.6, rows)
    cap, ring = slice(0, rows // 10), slice(rows // 10, rows // 5)
    ra[cap], dec[cap] = random.uniform(0, 360, rows // 10), random.uniform(89.95, 90, rows // 10)
    ra[ring], dec[ring] = random.uniform(100, 101, rows // 10), -30
    ra[-40:], dec[-40:] = ra[-80:-40], dec[-80:-40]
    dec[random.choice(rows, 9)] = [np.nan, 91, np.nan] * 3
    order = random.permutation(rows)
    sometimes = random.random((3, rows)) < 0.02
    return Table(
        {
            "id": 2**60 + np.arange(rows),
            "ra": ra[order],
            "dec": dec[order],
            "err": np.where(sometimes[0], np.nan, random.uniform(2, 12, rows)),
            "band": random.choice(["g", "r", "infrared"], rows),
            "flag": MaskedColumn(random.integers(0, 40, rows), mask=sometimes[1], dtype="i2"),
            "mag": np.where(sometimes[2], np.nan, random.normal(0, 3, rows)).astype("f4"),
            "year": random.uniform(1990, 2020, rows),
            "flux": random.random((rows, 2)),
        },
        units={"err": "arcsec"},
    )


def write_inputs(folder):
    """a, b and c as FITS, stars.fits with motions, b.csv, and the rows of a.fits in parts/."""
    tables = {name: crowded_table(1500 + 200 * seed, seed) for seed, name in enumerate("abc")}
    for name, table in tables.items():
        table.write(folder / f"{name}.fits")
    stars = tables["a"].copy()
    stars["pmra"], stars["pmdec"] = np.random.default_rng(9).normal(0, 600, (2, len(stars)))
    stars["pmra"].unit = stars["pmdec"].unit = "mas/yr"
    stars.write(folder / "stars.fits")
    # Its last row shows that a column of whole numbers holds fractions.
    text = tables["b"]["id", "ra", "dec", "band"]
    text["late"] = ["1"] * (len(text) - 1) + ["0.5"]
    text.write(folder / "b.csv")
    (folder / "parts").mkdir()
    for number, start in enumerate(range(0, 1500, 100)):
        tables["a"][start : start + 100].write(folder / "parts" / f"part{number}.fits")


PAIR = "match a.fits b.fits --radius 20"
MATCHES = [
    *(f"{PAIR} --find {find} --join 1or2" for find in ("best", "best1", "best2", "mutual", "all")),
    *(f"{PAIR} --join {join}" for join in ("1and2", "all1", "all2", "1not2", "2not1", "1xor2")),
    f"{PAIR} --nearest 3 --min-radius 5",
    f"{PAIR} --find best2 --nearest 2 --pairs --join 1or2",
    f"{PAIR} --key band --columns Separation,id_1",
    "match a.fits b.fits --error1 err --error2 err --find all",
    "match stars.fits b.fits --radius 15 --epoch1 2016 --epoch2 year",
    "match stars.fits b.fits --radius 15 --epoch1 2016 --epoch 1950",
    "match a.fits b.fits c.fits --radius 20 --find best1 --join 1or2",
    "match a.fits b.fits c.fits --radius 20",
    "match parts b.csv --radius 20 --join 1or2",
    "match a.fits a.fits --radius 1deg",
]
GROUPS = [
    *(f"group a.fits --radius 15 --action {action}" for action in ("identify", "keep0", "keep1")),
    "group parts --error err --key band",
    "group b.csv --radius 40",
]
MAPS = [
    "skymap a.fits --order 12 --value mag:mean --value id:max --value mag:std",
    "skymap parts --order 20 --ring --value mag:sum",
    "skymap a.fits --order 9 --value mag:median --value err:p90 --value id:min",
    "skymap b.csv --order 1 --full-sky --value late:sum --value dec:median",
    "skymap a.fits --order 5 --where mag>100",
]
STATISTICS = [
    "stats a.fits --quantiles 0,1%,median,1",
    "stats parts --by band --quantiles median",
    "stats a.fits --by flag",
    "stats b.csv --by id --columns late",
]


def assert_same_table(actual, expected):
    """Sums may be added in another order. All else is exact."""
    actual, expected = (
        pa.ipc.open_file(name).read_all() if name.endswith(".arrow") else read(name)
        for name in (actual, expected)
    )
    assert actual.schema.equals(expected.schema, check_metadata=True)
    for name, found, wanted in zip(
        actual.column_names, actual.columns, expected.columns, strict=True
    ):
        if name.endswith(("sum", "mean", "std")):
            np.testing.assert_allclose(found.to_numpy(), wanted.to_numpy(), rtol=1e-11, atol=1e-12)
        elif pa.types.is_floating(found.type):
            np.testing.assert_array_equal(found.to_numpy(), wanted.to_numpy(), err_msg=name)
        else:
            assert found.equals(wanted), name


def counts_in(messages):
    """What a job said, without its estimates."""
    return [line.partition("; median")[0].partition("; about")[0] for line in messages.splitlines()]
