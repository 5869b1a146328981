"""FITS as astropy writes and reads it."""

import struct
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from running import needs, refusal, run, skytune
from tables import columns, convert, info, read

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


def test_every_kind_of_column_reads_as_astropy_wrote_it():
    ragged = np.array([[1, 2, 3], [], [4]], object)
    stored = [
        fits.Column("bits", "11X", array=np.arange(33).reshape(3, 11) % 3 == 0),
        fits.Column("wave", "C", array=[1 + 2j, 3, 4j]),
        fits.Column("waves", "2M", array=np.arange(6).reshape(3, 2) * (1 - 1j)),
        fits.Column("image", "6I", dim="(3,2)", array=np.arange(18).reshape(3, 2, 3)),
        fits.Column("names", "6A", dim="(3,2)", array=[["a", "bcd"], ["e", "f"], ["gh", "i"]]),
        fits.Column("ragged", "PJ()", array=ragged),
        fits.Column("long_ragged", "QD()", array=ragged),
    ]
    fits.BinTableHDU.from_columns(stored).writeto("in.fits.gz")
    expected = columns(Table.read("in.fits.gz"))
    for access in ("pread", "mmap", "cfitsio"):
        assert columns(read("in.fits.gz", "--set", f"fits_access={access}")) == expected
    convert("in.fits.gz", "out.fits")
    assert columns(Table.read("out.fits")) == expected
    assert fits.open("out.fits")[1].columns.formats[:5] == ["11X", "C", "2M", "6I", "6A"]


def test_an_ascii_table():
    stored = [
        fits.Column("id", "I19", array=[5929246508730155393, -99, 3], null="-99"),
        fits.Column("flux", "D15.7", array=[1.5e-20, 2, 3]),
        fits.Column("name", "A5", array=["a b", "", "c"]),
    ]
    fits.TableHDU.from_columns(stored).writeto("in.fits")
    assert read("in.fits").to_pydict() == {
        "id": [5929246508730155393, None, 3],
        "flux": [1.5e-20, 2, 3],
        "name": ["a b", None, "c"],
    }


def test_notes_that_astropy_keeps_in_comments_are_read():
    table = Table({"x": [1.0], "y": [2.0]})
    table["x"].meta["ucd"], table["y"].meta["ucd"] = "pos.eq.ra", "pos.eq.dec"
    table["x"].description = "word " * 40 + "end"
    table.write("in.fits")
    assert info("in.fits")["positions"] == {"ra": "x", "dec": "y", "frame": "icrs"}
    assert info("in.fits")["columns"][0]["description"] == table["x"].description


def test_a_header_that_claims_too_much_is_refused():
    ragged = fits.Column("ragged", "PJ()", array=np.array([[1], [2, 3]], object))
    fits.BinTableHDU.from_columns([ragged]).writeto("whole.fits")
    whole = Path("whole.fits").read_bytes()

    def message(old, new):
        assert old in whole
        Path("in.fits").write_bytes(whole.replace(old, new))
        return refusal("convert", "in.fits", "-o", "out.csv")

    def card(name, value):
        return f"{name:8}= {value:20}".encode()

    assert "the file ends in row 361" in message(card("NAXIS2", 2), card("NAXIS2", 10**12))
    assert "no valid TFIELDS" in message(card("TFIELDS", 1), card("TFIELDS", 10**8))
    assert "gives a heap of 9,999 bytes" in message(card("PCOUNT", 12), card("PCOUNT", 9999))
    assert "in.fits: row 2, column 'ragged': an array of 3 elements" in message(
        struct.pack(">ii", 2, 4), struct.pack(">ii", 3, 4)
    )


def test_an_image_is_no_table():
    fits.PrimaryHDU(np.zeros(3)).writeto("in.fits")
    assert "in.fits: holds no table" in refusal("convert", "in.fits")
