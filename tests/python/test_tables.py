"""The functions of tables, against astropy, healpy, pandas and the command line."""

import json
import logging
from pathlib import Path

import astropy.units as u
import healpy as hp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import running
import skytune
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time
from matplotlib.image import imread
from numpy.testing import assert_allclose, assert_array_equal
from tables import astropy_read, columns


def in_chunks(stars):
    return pa.Table.from_batches(pa.table(stars).to_batches(max_chunksize=7000))


def from_fits(stars):
    Table(stars).write("stars.fits")
    return fits.getdata("stars.fits")


KINDS = {
    "dict": dict,
    "astropy": Table,
    "big-endian records": from_fits,
    "pyarrow": pa.table,
    "pyarrow chunks": in_chunks,
    "pyarrow slice": lambda stars: pa.table({k: np.r_[v[:3], v] for k, v in stars.items()})[3:],
    "pyarrow reader": lambda stars: in_chunks(stars).to_reader(),
    "polars": pl.DataFrame,
    "pandas with an index": lambda stars: pd.DataFrame(stars, index=stars["id"] ** 2),
    "big-endian pandas": lambda stars: pd.DataFrame(np.asarray(from_fits(stars))),
    "skytune": skytune.Table,
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_table_gives_the_same_rows(stars, kind):
    bright = skytune.read(KINDS[kind](stars), where="mag < 14")
    assert bright.colnames == list(stars)
    for name, cells in stars.items():
        assert_array_equal(bright[name], cells[stars["mag"] < 14], strict=True)


@pytest.fixture
def varied():
    table = Table(meta={"OBSERVER": "Payne", "NIGHTS": np.int32(3), "SEEING": 1e-07, "DONE": True})
    table["id"] = MaskedColumn([2**60 + 1, 2, 3], mask=[0, 1, 0])
    table["flux"] = MaskedColumn([1.5, 2, 3], dtype=">f4", unit="Jy", description="At 1.4 GHz")
    table["flux"].meta["ucd"] = "phot.flux"
    table["name"] = MaskedColumn(["M 31", "x", "NGC 1"], mask=[0, 1, 0])
    table["bytes"] = [b"a", b"bc", b"def"]
    table["flag"] = [True, False, True]
    table["cube"] = np.arange(18, dtype=np.int16).reshape(3, 2, 3)
    table["visibility"] = [1 + 2j, 3, 4j]
    return table


@pytest.mark.parametrize("name", ["t.fits", "t.vot", "t.ecsv", "t.parquet", "t.arrow"])
def test_cells_and_metadata_survive_a_file(varied, name):
    skytune.write(varied, name)
    back = skytune.read(Path(name)).to_astropy()
    assert columns(back) == columns(varied)
    assert (back["cube"].shape, back["visibility"].dtype) == ((3, 2, 3), np.complex128)
    flux = back["flux"]
    assert (flux.unit, flux.description, flux.meta["ucd"]) == (u.Jy, "At 1.4 GHz", "phot.flux")
    assert {key: back.meta[key] for key in varied.meta} == varied.meta
    back["flux"][0] = 0
    assert back["flux"][0] == 0


def test_astropy_reads_what_is_written_and_the_reverse(varied):
    skytune.write(varied, "ours.fits")
    assert columns(astropy_read("ours.fits")) == columns(varied)
    varied.write("theirs.fits")
    assert columns(Table(skytune.read("theirs.fits"))) == columns(astropy_read("theirs.fits"))


def test_other_libraries_take_a_table(varied):
    table = skytune.read(varied, columns=["id", "name", "flux"])
    expected = {"id": [2**60 + 1, None, 3], "name": ["M 31", None, "NGC 1"], "flux": [1.5, 2, 3]}
    assert pa.table(table).to_pydict() == expected
    assert pl.DataFrame(table).to_dict(as_series=False) == expected
    assert table.to_pandas()["id"].tolist() == [2**60 + 1, pd.NA, 3]
    assert QTable(table)["flux"][0] == 1.5 * u.Jy
    assert table.units == {"flux": "Jy"}
    assert repr(table).splitlines()[4].split() == ["--", "--", "2.0"]
    assert "<td>NGC 1</td>" in table._repr_html_()


def test_text_categories_and_times():
    bands = ["g", None, "a name that is too long to be inline"]
    frame = pl.DataFrame({"text": bands, "category": pl.Series(bands, dtype=pl.Categorical)})
    assert columns(skytune.read(frame).to_arrow()) == {"text": bands, "category": bands}
    times = QTable({"seen": Time(["2020-01-02"])})
    assert skytune.Table(times)["seen"].tolist() == ["2020-01-02T00:00:00.000"]


def test_arrays_of_many_lengths_keep_their_nulls_and_digits():
    cells = [np.ma.MaskedArray([2**60 + 1, 2], [0, 1], ">i8"), None, np.zeros(0), np.array([3])]
    table = skytune.Table({"epochs": np.array(cells, object)})
    expected = [[2**60 + 1, None], None, [], [3]]
    assert table.to_arrow()["epochs"].to_pylist() == expected
    assert [
        cell if cell is None else cell.tolist() for cell in table["epochs"].tolist()
    ] == expected


def test_several_tables_and_none(stars):
    skytune.write(stars, "stars.fits")
    assert_array_equal(skytune.read(["stars.fits", stars])["id"], np.tile(stars["id"], 2))
    empty = skytune.read({"x": np.zeros(0), "flag": np.zeros(0, bool), "name": np.zeros(0, str)})
    assert [len(empty[name]) for name in empty.colnames] == [0, 0, 0]


def test_a_table_match_is_the_commands(catalogues, caplog):
    options = ["--radius", "0.3arcsec", "--join", "1or2", "--find", "all"]
    running.skytune("match", *catalogues, *options, "-o", "m.arrow")
    expected = pa.ipc.open_file("m.arrow").read_all()
    assert expected["Separation"].null_count > 0
    in_memory = [Table.read(catalogues[0]), pl.DataFrame(skytune.read(catalogues[1]))]
    with caplog.at_level(logging.INFO, "skytune"):
        for inputs in catalogues, in_memory:
            found = skytune.match_tables(*inputs, radius=300 * u.mas, join="1or2", find="all")
            assert found.to_arrow().to_pydict() == expected.to_pydict()
    assert "<table 1>: 3,000 rows, positions from ra and dec" in caplog.text


def test_jobs_in_partitions_give_the_same_tables(stars):
    for job in (
        lambda **how: skytune.match_tables(stars, stars, radius="20arcmin", find="all", **how),
        lambda **how: skytune.group_table(stars, "20arcmin", **how),
        lambda **how: skytune.skymap(stars, order=6, values={"mag": "median"}, **how),
        lambda **how: skytune.stats(stars, by="band", columns="id", **how).to_arrow()["max"],
    ):
        whole, in_parts = job(), job(memory_limit="256M", knobs={"partition_rows": 9000})
        assert pa.chunked_array(in_parts).equals(pa.chunked_array(whole))


def test_tables_may_hold_skycoords_and_other_units(field):
    first = QTable({"where": SkyCoord(*field[:2], unit="deg").fk4, "n": np.arange(300)})
    second = {"x": (field[2] * u.deg).to(u.rad), "y": field[3] * u.deg, "m": np.arange(200)}
    rows1, rows2, _ = skytune.match(*field, 20)
    found = skytune.match_tables(first, second, radius=20, ra2="x", dec2="y")
    assert_array_equal([found["n"], found["m"]], [rows1, rows2])
    galactic = SkyCoord(*field[2:], unit="deg").galactic
    assert_array_equal(skytune.match_tables(first, galactic, radius=20, pairs=True)["Row_2"], rows2)


def test_groups_of_a_table(field):
    ids, sizes = skytune.group(*field[:2], 15)
    table = {"ra": field[0], "dec": field[1]}
    assert_array_equal(skytune.group_table(table, 15)["GroupID"].filled(0), ids)
    assert_array_equal(skytune.group_table(table, 15, action="keep0")["ra"], field[0][sizes == 1])


@pytest.mark.parametrize("nest", [True, False])
def test_a_sky_map_is_healpys(stars, nest):
    pixels = hp.ang2pix(64, stars["ra"], stars["dec"], nest=nest, lonlat=True)
    expected = pd.Series(stars["mag"]).groupby(pixels).agg(["median", "max"])
    found = skytune.skymap(stars, nside=64, nest=nest, values={"mag": ["median", "max"]})
    assert (found.nside, found.nest) == (64, nest)
    assert_array_equal(found["PIXEL"], expected.index)
    assert_array_equal(found.full_sky(), np.bincount(pixels, minlength=12 * 64**2))
    assert_allclose(found.full_sky("mag_median"), expected["median"].reindex(range(12 * 64**2)))
    skytune.write(found, "map.fits")
    read = hp.read_map("map.fits", field=2, nest=nest, partial=True)
    assert_array_equal(read, found.full_sky("mag_max", fill=hp.UNSEEN))


def test_a_sky_map_of_skycoords_in_another_system(stars):
    coords = SkyCoord(stars["ra"], stars["dec"], unit="deg")
    galactic = coords.galactic
    expected = np.bincount(hp.ang2pix(4, galactic.l.deg, galactic.b.deg, nest=True, lonlat=True))
    for found in (
        skytune.skymap(galactic, order=2),
        skytune.skymap(coords, order=2, coordsys="galactic"),
    ):
        assert found.meta["COORDSYS"] == "G"
        assert_array_equal(found.full_sky(), expected)


def test_rows_that_are_left_out_get_a_warning(stars):
    stars["dec"] = np.ma.masked_greater(stars["dec"], 0)
    with pytest.warns(skytune.SkytuneWarning, match=f"{stars['dec'].mask.sum():,} rows without"):
        assert skytune.skymap(stars, order=1)["count"].sum() == stars["dec"].count()


def test_statistics_are_pandass(stars):
    frame = pd.DataFrame(stars)
    frame.loc[::5, "mag"] = np.nan
    found = skytune.stats(frame, by="band", columns="mag", quantiles=[0.05, 0.5])
    expected = frame.groupby("band")["mag"].describe([0.05, 0.5])
    assert_array_equal(found["band"], expected.index)
    for name in "count", "min", "max", "mean", "std", "p5", "median":
        assert_allclose(found[name], expected[{"p5": "5%", "median": "50%"}.get(name, name)])


def test_each_view_is_the_commands_picture(stars):
    skytune.write(stars, "stars.fits")
    renderer = skytune.Renderer(stars, weight="mag", coordsys="galactic", size="400x300", bin=2)
    stars["ra"][:] = 0
    centre = SkyCoord(30, -20, unit="deg", frame="galactic")
    views = [
        (renderer.draw(), []),
        (renderer.draw(centre, radius=20 * u.deg), ["--centre", "30,-20", "--radius", "20deg"]),
        (renderer.draw((30, 5), projection="orthographic", rotation=9), ["--centre", "30,5", "--projection", "orthographic", "--rotation", 9]),
    ]  # fmt: skip
    for picture, options in views:
        usual = ["--weight", "mag", "--coordsys", "galactic", "--size", "400x300", "--bin", 2]
        running.skytune("plot", "stars.fits", *usual, *options, "-o", "cli.png", "--overwrite")
        picture.save("ours.png", overwrite=True)
        assert Path("ours.png").read_bytes() == Path("cli.png").read_bytes() == picture._repr_png_()
        assert_array_equal(picture.rgb, np.round(imread("cli.png") * 255))
    assert_array_equal(renderer.draw(centre.icrs, radius="20deg").counts, views[1][0].counts)
    assert views[0][0].counts.sum() == 40_000
    with pytest.raises(FileExistsError):
        picture.save("ours.png")


def test_a_plane_is_a_histogram(stars):
    stars["ra"], stars["dec"] = np.floor(stars["ra"]) + 0.5, np.floor(stars["dec"]) + 0.5
    renderer = skytune.Renderer(stars, x="ra", y="dec", weight="mag")
    picture = renderer.draw(x_range=(0, 360), y_range=(90, -90), size=(36, 18), bare=True)
    sums, counts = picture.sums, picture.counts
    del picture, renderer
    grid = {"bins": (18, 36), "range": [(-90, 90), (0, 360)]}
    assert_array_equal(counts, np.histogram2d(stars["dec"], stars["ra"], **grid)[0])
    assert_allclose(
        sums, np.histogram2d(stars["dec"], stars["ra"], weights=stars["mag"], **grid)[0], rtol=1e-5
    )


def test_a_sky_map_is_drawn_as_a_map(stars):
    found = skytune.skymap(stars, order=0)
    picture = skytune.Renderer(found).draw(size=(100, 50), bare=True)
    shown = picture.counts > 0
    assert set(np.round(picture.sums[shown] / picture.counts[shown])) >= set(found["count"])
    assert shown.mean() > 0.7


@pytest.mark.usefixtures("no_report", "catalogues")
def test_a_sweep_as_a_table():
    running.write("c.toml", 'workload = "match"\nproblem = {inputs = ["a.fits", "b.fits"], radius = "1"}\nknobs = {index = ["hash", "sorted"], threads = [1]}')  # fmt: skip
    running.skytune("sweep", "c.toml", "-o", "out", "--budget", "1s")
    table, summary = skytune.sweep_results("out"), running.summary()
    assert table["index"][0] == summary["best"]["index"]
    assert table["median_s"].tolist() == [row["median_s"] for row in summary["configs"]]
    assert table["ratio"][0] == 1
    assert table["read_s"][0] > 0

    summary["configs"][1] = {"knobs": {"index": 3, "runs": 1}, "status": "failed", "message": "no"}
    running.write("out/summary.json", json.dumps(summary))
    table = skytune.sweep_results("out")
    assert [table[name][1] for name in ("index", "knob_runs", "message")] == ["3", 1, "no"]
    assert table["median_s"][1] is np.ma.masked
    for text, words in ("[", "damaged"), ('{"format": 2}', "upgrade"):
        running.write("out/summary.json", text)
        with pytest.raises(skytune.Error, match=words):
            skytune.sweep_results("out")


XY = {"x": [1.0], "y": [2.0]}


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: skytune.read("absent.fits"), skytune.Error, "absent.fits: cannot"),
        (lambda: skytune.read(XY, colums="x"), skytune.Error, "'columns'"),
        (lambda: skytune.read(XY, columns=["z"]), skytune.Error, "<table>: .*'z'"),
        (lambda: skytune.read(XY, checkpoint="here"), skytune.Error, "goes to a file"),
        (lambda: skytune.read([]), skytune.Error, "no table"),
        (lambda: skytune.read(np.zeros(3)), TypeError, "not a ndarray"),
        (lambda: skytune.read({"x": [1], "y": [1, 2]}), skytune.Error, "'y' has 2 rows"),
        (lambda: skytune.read({"x": [object()]}), TypeError, "column 'x'"),
        (lambda: skytune.read({}), skytune.Error, "no columns"),
        (lambda: skytune.read(XY)["z"], KeyError, "among x, y"),
        (lambda: skytune.write(XY, "t.doc"), skytune.Error, "or `format` must be given"),
        (
            lambda: skytune.write(XY, running.write("../taken.csv", "")),
            skytune.Error,
            "pass `overwrite`",
        ),
        (lambda: skytune.skymap(XY, order=1), skytune.Error, "its column with `ra`"),
        (lambda: skytune.match_tables(XY, radius=1), skytune.Error, "two tables"),
        (
            lambda: skytune.Renderer(XY, x="x", y="y").draw(radius=1),
            skytune.Error,
            "only for a sky",
        ),
    ],
)
def test_bad_input_is_an_ordinary_exception(call, error, words):
    with pytest.raises(error, match=words):
        call()
    assert list(Path().iterdir()) == []
