"""Every public table reads with the values that astropy or pyarrow gives."""

import csv
import gzip
import warnings

import pyarrow.parquet as pq
import pytest
from astropy.io import fits, votable
from running import SHARED, needs, needs_shared, refusal, run, skytune
from tables import FORMATS, astropy_read, columns, convert, info, plain, read

pytestmark = needs_shared
FILES = SHARED / "formats"
CUT_SHORT = "VOTables.jl__tap_results_and_error.vot"


def names(*patterns):
    return sorted(path.name for pattern in patterns for path in FILES.glob(pattern))


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    for (name, cells), expected in zip(ours.items(), theirs.values(), strict=True):
        assert cells == expected, name


def fits_cells(hdu, number):
    """From astropy's stored and scaled values, since its masks miss some kinds of null."""
    column, header = hdu.columns[number], hdu.header
    cells = [plain(cell) for cell in hdu.data.field(number)]
    stored = hdu.data.view("V1").view(hdu.data.dtype, fits.fitsrec.np.ndarray)[column.name]
    null = header.get(f"TNULL{number + 1}")
    if isinstance(hdu, fits.TableHDU):
        blanks = [b"", str(null).encode().strip()]
        return [None if raw.strip() in blanks else c for raw, c in zip(stored, cells, strict=True)]
    if "PA" in column.format:
        return [plain("".join(letter or " " for letter in cell or [])) for cell in cells]
    if "P" in column.format and null is not None:
        return [plain([None if v == null else v for v in cell or []]) for cell in cells]
    if column.format.endswith("L"):
        null = 0
    if null is not None and stored.ndim == 1:
        return [None if raw == null else cell for raw, cell in zip(stored, cells, strict=True)]
    return cells


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", names("*.fits"))
def test_fits(name):
    with fits.open(FILES / name) as hdus:
        for number, hdu in enumerate(hdus):
            if hdu.is_image:
                continue
            ours = columns(read(f"{FILES / name}#{number}"))
            if (name, number) == ("cfitsio__testprog.fits", 4):  # astropy cannot read it
                assert len(ours["Xvalue"]) == 22
                continue
            for index, (column, cells) in enumerate(ours.items()):
                expected = fits_cells(hdu, index)
                if "PL" in hdu.columns[index].format:  # astropy has false for null
                    cells = [cell and [bool(value) for value in cell] for cell in cells]
                    expected = [e if c else None for c, e in zip(cells, expected, strict=True)]
                scaled = hdu.columns[index].bscale or hdu.columns[index].bzero
                assert cells == (pytest.approx(expected) if scaled else expected), column


def test_null_logicals_in_arrays_are_kept():
    assert None in columns(read(FILES / "astropy__vla_logical_null.fits")).popitem()[1][0]


@pytest.mark.parametrize("name", sorted(set(names("*.vot", "*.xml")) - {CUT_SHORT}))
def test_votable(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        document = votable.parse(FILES / name, verify="ignore")
    for number, table in list(enumerate(document.iter_tables(), 1))[:: 12 if "viz." in name else 1]:
        ours = columns(read(f"{FILES / name}#{number}"))
        assert len(ours) == len(table.fields)
        for (column, cells), field in zip(ours.items(), table.fields, strict=True):
            expected = [plain(cell) for cell in table.array[field.ID]]
            if name == "astropy__regression.xml" and column in ("unsignedByte", "short"):
                continue  # astropy clips what is out of range; see the next test
            if name == "astropy__regression.xml" and "har" in field.datatype:
                # astropy cuts a text that is longer than its arraysize.
                cells = [c and c[: len(e)] for c, e in zip(cells, expected, strict=True)]
            if column == "doubleComplex":  # astropy masks both parts if one is NaN
                cells = [None if cell and None in cell else cell for cell in cells]
            if field.datatype in ("unsignedByte", "short", "int", "long"):
                # astropy gives 0 for an empty cell before VOTable 1.3.
                expected = [
                    None if cell is None and value == 0 else value
                    for cell, value in zip(cells, expected, strict=True)
                ]
            assert cells == expected, (number, column)


def test_numbers_too_large_for_their_declared_type_keep_their_values():
    table = columns(read(FILES / "astropy__regression.xml"))
    assert table["unsignedByte"] == [128, 256, -23, 255, 256]
    assert table["short"] == [4096, 65536, -4096, 65535, 65536]


def test_a_reply_that_ends_in_an_error_is_refused():
    assert "Maximum execution time" in refusal("convert", FILES / CUT_SHORT, "-o", "out.fits")


@pytest.mark.parametrize("name", names("*.ecsv"))
def test_ecsv(name):
    ours, theirs = columns(read(FILES / name)), columns(astropy_read(FILES / name))
    for column in {"f_string", "v_string"} & set(ours):  # astropy gives a null string as "None"
        theirs[column] = [c and [None if t == "None" else t for t in c] for c in theirs[column]]
    if "epoch" in name:
        # Its booleans are the JSON strings "True" and "False", and astropy takes both for true.
        lines = (line for line in (FILES / name).open() if not line.startswith("#"))
        rows = list(csv.DictReader(lines))
        for column in theirs:
            if '"False"' in rows[0][column] or '"True"' in rows[0][column]:
                words = [row[column][1:-1].split(",") for row in rows]
                theirs[column] = [[word == '"True"' for word in cell] for cell in words]
    assert_same(ours, theirs)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("astroquery__1714556098855O-result.csv", {}),
        ("hats-import__catalog.csv.gz", {}),
        ("hats-import__gaia_minimum.csv", {"comment": "#"}),
        ("astropy__short.tsv", {"delimiter": "\t"}),
        ("astropy-tutorials__Young-Objects-Compilation.csv", {"header_start": 1, "data_start": 2}),
    ],
)
def test_delimited_text(name, options):
    ours = columns(read(FILES / name))
    nulls = [("", "0"), ("null", "0")]
    theirs = astropy_read(
        FILES / name, format="ascii.csv", fast_reader=False, fill_values=nulls, **options
    )
    truth = {"true": True, "false": False}
    assert list(ours) == theirs.colnames
    for column, cells in columns(theirs).items():
        assert ours[column] == [truth.get(str(cell).lower(), cell) for cell in cells], column


def test_a_file_with_no_line_of_names():
    source = FILES / "python-skyfield__hip_main.dat.gz"
    rows = [line.split("|") for line in gzip.decompress(source.read_bytes()).decode().splitlines()]
    table = read(source)
    assert table.shape == (9933, 78)
    assert table["col2"].to_pylist() == [int(row[1]) for row in rows]
    assert table["col5"].to_pylist() == [row[4] for row in rows]
    assert table["col9"].to_pylist() == [float(r[8]) if r[8].strip() else None for r in rows]


def test_a_vizier_export():
    source = FILES / "ArpSurvey__asu.tsv"
    assert "#2 picks the next" in convert(source, "out.fits").stderr
    first, second = read(source), read(f"{source}#VII/192/arplist")
    assert (first.num_rows, second.num_rows) == (338, 592)
    assert list(first.to_pylist()[0].values())[:5] == [1, "NGC 2857", "09 24 38", "+49 21.4", 5.2]
    assert second["dim1"].to_pylist()[:2] == [None, 1.3]
    assert first.field("Size").metadata[b"unit"] == b"arcmin"
    assert info(source)["positions"]["frame"] == "fk5 (equinox 2000)"


@pytest.mark.parametrize("name", names("*.parquet"))
def test_parquet(name):
    convert(FILES / name, "out.parquet")
    expected = pq.ParquetFile(FILES / name).read().to_pylist()
    assert read(FILES / name).to_pylist() == expected
    assert pq.ParquetFile("out.parquet").read().to_pylist() == expected


@pytest.mark.parametrize(
    "name",
    [
        "astroquery__1714556098855O-result.vot",
        "hats-import__gaia_epoch.ecsv",
        "hats-import__tess_gam02_10rows.fits",
        "VOTables.jl__test-binary2.vot",
        "cfitsio__testprog.fits#5",
        "astropy__zerowidth.fits#2",
    ],
)
def test_every_format_gives_back_what_it_was_given(name):
    original = columns(read(FILES / name))
    for kind, target in FORMATS.items():
        convert(FILES / name, target, "--format", kind)
        assert columns(read(target)) == original, kind


@needs("fitsverify")
@pytest.mark.parametrize("name", names("*.fits", "*.vot", "*epoch.ecsv", "*.[ct]sv"))
def test_fits_output_has_no_errors(name):
    if name != CUT_SHORT:
        convert(FILES / name, "out.fits")
        assert "verification OK" in run(["fitsverify", "-q", "-e", "out.fits"]).stdout


@pytest.mark.parametrize(
    ("first", "second", "options", "counts"),
    [
        ("ngc188_gaia.fits", "ngc188_2mass.fits", ["1"], [4164, 4125, 4163, 4126, 4125]),
        ("ngc188_gaia.fits", "ngc188_2mass.ecsv", ["1"], [4164, 4125, 4163, 4126, 4125]),
        ("field127_2mass.vot", "field127_sdss_dr9.vot", ["1"], [1724, 678, 678, 1724, 678]),
        (
            "openngc.csv",
            "hash_pne.csv",
            ["10", "--ra2", "DRAJ2000", "--dec2", "DDECJ2000"],
            [137, 129, 137, 129, 129],
        ),
    ],
)
def test_overlapping_catalogues_give_their_pairs(first, second, options, counts):
    inputs = [SHARED / "sky" / first, SHARED / "sky" / second]
    for find, count in zip(["all", "best", "best1", "best2", "mutual"], counts, strict=True):
        skytune("match", *inputs, "--find", find, "-o", f"{find}.fits", "--radius", *options)
        assert fits.getval(f"{find}.fits", "NAXIS2", 1) == count
