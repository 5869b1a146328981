"""What skytune writes, it and other programs read back."""

import gzip
import math
import struct
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st
from running import needs, refusal, run, skytune
from tables import FORMATS, astropy_read, columns, convert, info, read, save_arrow

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"]
NOTES = {
    "unit": "km / s",
    "ucd": "phys.veloc;meta.main",
    "description": 'It\'s <b>"fast"</b> & #1: {a, b} in µm, ' + "very " * 30 + "long",
}


def scalars():
    table = {
        "ra": pa.array([1.0, 2, 3]),
        "dec": pa.array([0.0, 0, 0]),
        "flag": pa.array([True, None, False]),
        "text": pa.array(['a "b", <c> & d', None, "-00:30:00"]),
        "single": pa.array([0.1, None, -math.inf], pa.float32()),
        "speed": pa.array([1e-300, 5e22, None]),
    }
    for kind in INTEGERS:
        table[kind] = pa.array([np.iinfo(kind).min, None, np.iinfo(kind).max], kind)
    table = pa.table(table)
    return table.cast(table.schema.set(5, table.field("speed").with_metadata(NOTES)))


def with_arrays():
    table = scalars()
    for name, cells, kind, shape in [
        ("vector", [[1.5, 2], [None, 4], [5, 6]], pa.list_(pa.float32(), 2), ""),
        ("matrix", [list(range(6)), [None] * 6, [7] * 6], pa.list_(pa.int32(), 6), "2,3"),
        ("ragged", [[1, 2, 3], [], [2**62]], pa.list_(pa.int64()), ""),
        ("flags", [[True], [False, True], []], pa.list_(pa.bool_()), ""),
    ]:
        field = pa.field(name, kind, metadata={"shape": shape})
        table = table.append_column(field, pa.array(cells, kind))
    return table


@pytest.mark.parametrize(("kind", "name"), FORMATS.items())
def test_values_nulls_and_notes_survive(kind, name):
    table = with_arrays()
    convert(save_arrow(table), name, "--format", kind)
    assert columns(read(name)) == columns(table)
    described = {column["name"]: column for column in info(name)["columns"]}
    assert described["speed"] == {"name": "speed", "type": "float64", **NOTES}
    assert described["matrix"]["type"] == "int32[2,3]"


@pytest.mark.parametrize("kind", ["fits", "votable", "votable-binary", "votable-tabledata", "ecsv"])
def test_astropy_reads_what_we_write(kind):
    table = with_arrays()
    if kind == "fits":  # astropy reads a null logical as false, and does not mask offset integers
        table = table.drop_columns(["flag", "int8", "uint16", "uint32"])
    convert(save_arrow(table), FORMATS[kind], "--format", kind)
    copy = astropy_read(FORMATS[kind])
    assert columns(copy) == columns(table)
    assert copy["matrix"].shape == (3, 2, 3)
    assert copy["speed"].unit == NOTES["unit"]
    assert copy["speed"].description == NOTES["description"]
    assert copy["speed"].meta["ucd"] == NOTES["ucd"]


def test_pyarrow_reads_our_parquet():
    convert(save_arrow(with_arrays()), "t.parquet")
    assert pq.ParquetFile("t.parquet").read().to_pylist() == with_arrays().to_pylist()


@needs("stilts")
def test_stilts_reads_what_we_write_and_we_read_what_it_writes():
    table = with_arrays().drop_columns(["int8", "uint8"])
    kinds = ["fits", "votable", "votable-binary", "votable-tabledata"]
    for kind in kinds:
        convert(save_arrow(table), FORMATS[kind], "--format", kind)
    inputs = [f"in{number}={FORMATS[kind]}" for number, kind in enumerate(kinds, 1)]
    run(["stilts", "tmultin", "nin=4", *inputs, "ofmt=votable-binary2-inline", "out=all.vot"])
    expected = columns(table.drop_columns("matrix"))  # STILTS has no nulls within integer arrays
    for number, kind in enumerate(kinds, 1):
        assert columns(read(f"all.vot#{number}", "--exclude", "matrix")) == expected, kind


@needs("fitsverify")
@pytest.mark.parametrize("target", ["t.fits", "t.fits.gz"])
def test_fits_passes_fitsverify(target):
    convert(save_arrow(with_arrays()), target)
    assert "verification OK" in run(["fitsverify", "-q", target]).stdout


@pytest.mark.parametrize(("kind", "name"), [*FORMATS.items(), ("csv", "t.csv"), ("tsv", "t.tsv")])
def test_match_reads_and_writes_every_format(kind, name):
    convert(save_arrow(with_arrays()), name, "--format", kind)
    skytune("match", name, name, "--radius", 1, "-o", f"m{name}", "--format", kind)
    matched = columns(read(f"m{name}"))
    for column, cells in columns(read(name)).items():
        assert matched[f"{column}_2"] == cells, column


@pytest.mark.parametrize("name", ["t.fits", "t.vot", "t.csv", "t.ecsv"])
def test_gzip_and_pipes_give_the_same_bytes(name):
    skytune("generate", "--rows", 40000, "-o", "in.fits")
    convert("in.fits", name)
    convert("in.fits", f"{name}.gz")
    assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()
    kind = {"t.vot": "votable"}.get(name, name[2:])
    pipeline = f'cat {name}.gz | "$0" convert - --format {kind} | cat > piped'
    run(["sh", "-c", pipeline, skytune("--version").args[0]])
    convert(name, "direct", "--format", kind)
    assert Path("piped").read_bytes() == Path("direct").read_bytes()


def cells_of(kind):
    if kind == "string":
        letters = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn", "Zs"])
        return st.text(letters | st.sampled_from(",;\"'#=<&\t\n "), max_size=12).map(str.strip)
    if kind.startswith("float"):
        return st.floats(allow_nan=False, width=int(kind[5:]))
    if kind == "bool":
        return st.booleans()
    return st.integers(np.iinfo(kind).min, np.iinfo(kind).max)


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 12))
    table = {}
    kinds = st.sampled_from([*INTEGERS, "float32", "float64", "bool", "string"])
    for number, kind in enumerate(draw(st.lists(kinds, min_size=1, max_size=5))):
        cells, arrow_type = st.none() | cells_of(kind), pa.type_for_alias(kind)
        size = 0 if kind == "string" else draw(st.sampled_from([0, 0, 1, 3, None]))
        if size != 0:
            cells = st.none() | st.lists(cells, min_size=size or 0, max_size=size or 4)
            arrow_type = pa.list_(arrow_type, size or -1)
        table[f"c{number}"] = pa.array(
            draw(st.lists(cells, min_size=rows, max_size=rows)), arrow_type
        )
    return pa.table(table)


@pytest.mark.parametrize(("kind", "name"), FORMATS.items())
@settings(max_examples=10)
@given(table=tables(), block_rows=st.sampled_from([1, 5, 16384]))
def test_any_table_survives(kind, name, table, block_rows):
    knob = ["--set", f"block_rows={block_rows}"]
    convert(save_arrow(table), name, "--format", kind, *knob)
    assert columns(read(name, *knob)) == columns(table)


def test_fits_holds_other_characters_than_ascii_as_escapes():
    cells = ["a"] * 20000 + ["Corwin’s β\t🔭", "\\u0041", "C:\\data"]
    assert "column 'note' has other" in convert(save_arrow({"note": cells}), "t.fits").stderr
    assert read("t.fits")["note"].to_pylist() == cells
    assert list(fits.getdata("t.fits")["note"][-3:]) == [
        r"Corwin\u2019s \u03b2\u0009\U0001f52d",
        r"\u005cu0041",
        r"C:\data",
    ]


def test_floats_are_written_with_the_fewest_digits_that_read_back():
    random = np.random.default_rng(1)
    doubles = random.integers(0, 2**64, 20000, np.uint64).view(np.float64)
    scaled = random.random(20000) * 10.0 ** random.integers(-8, 20, 20000)
    doubles = np.concatenate([doubles[np.isfinite(doubles)], scaled, scaled.round(2), [0.0, -0.0]])
    lines = skytune("convert", save_arrow({"x": doubles})).stdout.split()[1:]
    for value, line in zip(doubles.tolist(), lines, strict=True):
        assert struct.pack("d", float(line)) == struct.pack("d", value)
        assert len(line) <= len(repr(value)), line
    singles = np.concatenate([scaled, scaled.round(1)]).astype(np.float32)
    lines = skytune("convert", save_arrow({"x": singles})).stdout.split()[1:]
    assert [float(line) for line in lines] == [float(str(value)) for value in singles]


@pytest.mark.parametrize("kind", ["fits", "votable-binary"])
def test_a_null_marker_is_never_a_value_however_late_either_comes(kind):
    cells = [0] * 40000 + [-(2**15), None, 1 - 2**15]
    every_byte = [None] * (len(cells) - 256) + list(range(256))
    table = pa.table({"late": pa.array(cells, "int16"), "full": pa.array(every_byte, "uint8")})
    convert(save_arrow(table), FORMATS[kind], "--format", kind)
    assert columns(astropy_read(FORMATS[kind])) == {"late": cells, "full": every_byte}


@pytest.mark.parametrize("name", ["t.fits", "t.vot"])
def test_a_late_row_can_change_the_header(name):
    last = "the longest text" if name == "t.fits" else "β Pictoris"
    table = {"text": ["a"] * 40000 + [last], "count": [1] * 40000 + [None]}
    convert(save_arrow(table), name)
    assert columns(astropy_read(name)) == table


def test_offset_integers_are_offset_in_every_row_of_an_array():
    cells = np.array([[0, 2**64 - 1], [2**63, 5], [7, 2**63 - 1]], np.uint64)
    Table({"wide": cells, "narrow": cells.astype(np.uint16)}).write("in.fits")
    convert("in.fits", "out.fits")
    assert read("in.fits")["wide"].to_pylist() == cells.tolist()
    assert columns(astropy_read("out.fits")) == columns(astropy_read("in.fits"))


@pytest.mark.parametrize("name", ["t.fits", "t.vot", "t.ecsv", "t.parquet"])
def test_frames_and_keywords_survive(name):
    hdu = fits.table_to_hdu(Table({"ra": [1.0], "dec": [2.0]}))
    hdu.header.update(RADESYS="FK4", EQUINOX=1900.0, NSIDE=64, ORDERING="NESTED", CODE="007")
    hdu.writeto("in.fits")
    convert("in.fits", name)
    assert info(name)["positions"]["frame"] == "fk4 (equinox 1900)"
    convert(name, "back.fits")
    header = fits.getheader("back.fits", 1)
    assert [header[key] for key in ("NSIDE", "ORDERING", "CODE")] == [64, "NESTED", "007"]


@pytest.mark.parametrize("name", ["t.fits", "t.ecsv"])
def test_the_frame_of_a_saved_skycoord_is_found(name):
    Table({"coord": SkyCoord([1], [2], unit="deg", frame="fk4")}).write(name)
    assert info(name)["positions"]["frame"] == "fk4 (equinox 1950)"


@pytest.mark.parametrize(
    ("cells", "target", "cause"),
    [
        ([{"a": 1}], "t.fits", "FITS cannot hold column 'odd', of type struct"),
        ([["a"], []], "t.fits", "FITS cannot hold column 'odd'"),
        (pa.array([2**63], "uint64"), "t.vot", "VOTable cannot hold column 'odd'"),
    ],
)
def test_a_column_that_a_format_cannot_hold_can_be_left_out(cells, target, cause):
    source = save_arrow({"id": list(range(len(cells))), "odd": cells})
    message = refusal("convert", source, "-o", target)
    assert cause in message
    assert "--exclude 'odd'" in message
    convert(source, target, "--exclude", "odd")
    assert astropy_read(target).colnames == ["id"]
