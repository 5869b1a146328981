"""FITS as astropy writes and reads it. A table is passed through by matching it with itself."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from running import SHARED, needs, needs_shared, refusal, run, skytune

POSITIONS = [fits.Column("ra", "D", array=[1, 2, 3]), fits.Column("dec", "D", array=[0, 0, 0])]


def passed_through(source="in.fits", *options):
    skytune("match", source, source, "--radius", 0, "-o", "out.fits", "--overwrite", *options)
    return Table.read("out.fits")


def every_type():
    columns = {
        "ra": [1.0, 2, 3],
        "dec": [0.0, 0, 0],
        "flag": [True, False, True],
        "text": [" a", "longer", "b"],
    }
    for kind in ["u1", "i2", "u2", "i4", "u4", "i8", "u8"]:
        columns[kind] = np.array([np.iinfo(kind).min, np.iinfo(kind).max, 7], kind)
    for kind in ["f4", "f8"]:
        columns[kind] = np.array([np.finfo(kind).tiny, -np.inf, 0.1], kind)
    for kind, null in [("i2", -99), ("i8", -99), ("f4", np.nan)]:
        columns[f"masked_{kind}"] = np.ma.array([1, 2, 3], kind, mask=[0, 1, 0], fill_value=null)
    table = Table(columns)
    table["f8"].unit = "km / s"
    table.write("in.fits")
    return table


def test_every_type_keeps_its_values_nulls_and_unit():
    table, copy = every_type(), passed_through()
    for name in table.colnames:
        assert copy[f"{name}_2"].tolist() == table[name].tolist(), name
        if name != "text":
            assert copy[f"{name}_2"].dtype.name == table[name].dtype.name
    assert copy["f8_1"].unit == "km / s"


@needs("fitsverify")
def test_output_passes_fitsverify_with_long_descriptions():
    every_type()
    description = "It's " + "very " * 30 + "long"
    with fits.open("in.fits", mode="update") as hdus:
        hdus[1].header.update(TCOMM3=description, TCOMM4=description, EQUINOX=2000.0)
    passed_through("in.fits", "--find", "all")
    assert "verification OK" in run(["fitsverify", "-q", "out.fits"]).stdout
    assert fits.getval("out.fits", "TCOMM3", 1) == description


def test_scaling_is_applied_and_a_null_is_judged_before_it():
    stored = [
        fits.Column("scaled", "I", array=[10, -1, 30], null=-1),
        fits.Column("signed", "B", array=[0, 128, 255]),
        fits.Column("shifted", "E", array=[1, 2, 3]),
    ]
    hdu = fits.BinTableHDU.from_columns(POSITIONS + stored)
    hdu.writeto("in.fits")
    with fits.open("in.fits", mode="update") as hdus:
        hdus[1].header.update(TSCAL3=0.5, TZERO3=100, TZERO4=-128, TZERO5=0.25)
    copy = passed_through()
    assert copy["scaled_1"].tolist() == [105, None, 115]
    assert copy["signed_1"].tolist() == [-128, 0, 127]
    assert copy["shifted_1"].tolist() == [1.25, 2.25, 3.25]


def test_hdus_are_picked_by_number_or_name():
    tables = [
        fits.BinTableHDU.from_columns(POSITIONS, name="ONE"),
        fits.table_to_hdu(Table({"ra": [1.0], "dec": [0.0]}), name="TWO"),
    ]
    fits.HDUList([fits.PrimaryHDU(np.zeros((40, 40))), *tables]).writeto("in.fits")
    assert (
        "first of 2 tables; in.fits#2"
        in skytune("match", "in.fits", "in.fits#1", "--radius", 1).stderr
    )
    assert [len(passed_through(f"in.fits{part}")) for part in ("", "#2", "#two")] == [3, 1, 1]
    assert "unknown HDU 'TOO'; did you mean 'TWO'" in refusal(
        "match", "in.fits#TOO", "in.fits", "--radius", 1
    )
    assert "HDU 0 is not a table" in refusal("match", "in.fits#0", "in.fits", "--radius", 1)


@pytest.mark.parametrize("name", ["a[1].fits", "b#2.fits", "sp ace.FITS", "no-extension", "é.fit"])
def test_a_file_name_is_only_a_name(name):
    every_type()
    Path("in.fits").rename(name)
    assert len(passed_through(name)) == 3


def test_what_cannot_be_read_is_named():
    def message():
        return refusal("match", "in.fits", "in.fits", "--radius", 1, "-o", "out.fits")

    fits.BinTableHDU.from_columns(
        [*POSITIONS, fits.Column("flux", "2E", array=np.ones((3, 2)))]
    ).writeto("in.fits")
    assert "in.fits: column 'flux' has TFORM '2E'" in message()
    Path("in.fits").write_bytes(gzip.compress(Path("in.fits").read_bytes()))
    assert "gunzip" in message()
    fits.TableHDU.from_columns(POSITIONS).writeto("in.fits", overwrite=True)
    assert "ASCII table" in message()
    fits.PrimaryHDU(np.zeros(3)).writeto("in.fits", overwrite=True)
    assert "holds no table" in message()
    Path("in.fits").write_text("ra,dec\n1,2\n")
    assert "is not a FITS file" in message()


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "formats/astroquery__1714556098855O-result.fits",
        "formats/legacypipe__chunk-03687.fits",
        "sky/ngc188_2mass.fits",
    ],
)
def test_real_tables_keep_astropys_values(name):
    copy = passed_through(SHARED / name)
    original = Table.read(SHARED / name, unit_parse_strict="silent")
    for column in original.colnames:
        assert copy[f"{column}_1"].tolist() == original[column].tolist(), column
