import datetime
import json
import resource
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.table import Table
from running import by_knob, peak_bytes, refusal, skytune, write
from tables import FORMATS, columns, convert, info, read, save_arrow


@pytest.fixture
def catalogue():
    skytune("generate", "--rows", 5000, "-o", "a.fits")
    return "a.fits"


@pytest.mark.parametrize(("kind", "name"), [*FORMATS.items(), ("csv", "t.csv")])
def test_columns_are_chosen_from_any_format_whatever_its_name(catalogue, kind, name):
    convert(catalogue, name, "--format", kind)
    Path(name).rename("table")
    chosen = columns(read("table", "--columns", "DEC, id"))
    assert list(chosen) == ["dec", "id"]
    assert chosen == columns(Table.read(catalogue)["dec", "id"])
    assert info("table")["rows"] == 5000


def test_a_column_that_is_not_chosen_is_not_decoded():
    header = "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: a, datatype: int8}\n"
    write("t.ecsv", header + "# - {name: b, datatype: int8}\na b\n1 broken\n")
    assert skytune("convert", "t.ecsv", "--columns", "a").stdout == "a\n1\n"
    assert "column 'b'" in refusal("convert", "t.ecsv", "-o", "out.csv")


def test_bad_requests_are_refused(catalogue):
    assert "unknown column 'dek'; did you mean 'dec'" in refusal(
        "convert", catalogue, "--columns", "dek"
    )
    assert "named twice" in refusal("convert", catalogue, "--columns", "ra,RA")
    assert "must end in .fits" in refusal("convert", catalogue, "-o", "out.doc")
    assert "did you mean 'parquet'" in refusal("convert", catalogue, "--format", "parqet")
    assert "already exists" in refusal("convert", catalogue, "-o", catalogue)
    assert "gone.fits: cannot open" in refusal("convert", catalogue, "gone.fits", "-o", "out.fits")


def test_no_knob_changes_the_bytes(catalogue):
    convert(catalogue, "a.vot")
    knobs = json.loads(skytune("knobs", "convert", "--json").stdout)
    settings = ["block_rows=77", "threads=5", "buffer_bytes=1000 writing=buffered"]
    for knob in knobs["workloads"][0]["knobs"]:
        settings += [f"{knob['name']}={value}" for value in knob["sweep"]]
    assert {"fits_access=cfitsio", "layout=boxed-rows", "writing=row"} < set(settings)
    for setting in settings:
        options = [word for knob in setting.split() for word in ("--set", knob)]
        convert(catalogue, "b.vot", *options)
        convert("a.vot", "b.fits", *options)
        assert Path("b.vot").read_bytes() == Path("a.vot").read_bytes(), setting
        assert Path("b.fits").read_bytes() == Path(catalogue).read_bytes(), setting


def test_files_are_joined_by_column_name_in_types_that_hold_them_all():
    write("a.csv", "id,flux,note\n1,2,\n")
    write("b.csv", "NOTE;ID;FLUX\nfaint;2;0,5\n")
    skytune("convert", "a.csv", "b.csv", "-o", "out.fits")
    assert read("out.fits").to_pydict() == {"id": [1, 2], "flux": [2, 0.5], "note": [None, "faint"]}
    for text, cause in [
        ("id,flux\n1,2\n", "c.csv: has no column 'note', which a.csv has"),
        ("id,flux,note,more\n1,2,3,4\n", "c.csv: has a column 'more', which a.csv lacks"),
        ("id,flux,note\n1,2,\n1,2,\n3\n", "c.csv: row 3, column 'flux'"),
    ]:
        assert cause in refusal("convert", "a.csv", write("c.csv", text), "-o", "bad.fits")


def test_the_categories_of_polars_are_text():
    bands = polars.Series("band", ["g", None, "r", "g"], dtype=polars.Categorical)
    polars.DataFrame(bands).write_ipc("bands.arrow")
    assert columns(read("bands.arrow")) == {"band": ["g", None, "r", "g"]}


def test_files_in_different_units_are_not_joined():
    for unit in ("deg", "rad"):
        Table({"ra": [1.0]}, units={"ra": unit}).write(f"{unit}.fits")
    message = refusal("convert", "deg.fits", "rad.fits", "-o", "out.fits")
    assert "rad.fits: column 'ra' is in rad, but in deg.fits it is in deg" in message


def test_a_hats_collection_gives_each_row_once_in_pixel_order():
    def leaf(path, pixel):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"ra": [float(pixel)], "dec": [0.0]}), path)

    for pixel in (10, 9, 100):
        leaf(f"sky/main/dataset/Norder=3/Dir=0/Npix={pixel}.parquet", pixel)
    for other in ("main/dataset/_metadata", "main/dataset/data_thumbnail.parquet"):
        leaf(f"sky/{other}", 9)
    leaf("sky/margin/dataset/Norder=3/Dir=0/Npix=9.parquet", 10)
    write("sky/main/partition_info.csv", "Norder,Npix\n3,9\n")
    assert "several HATS catalogues" in refusal("convert", "sky")
    write("sky/collection.properties", "hats_primary_table_url=main\n")
    for folder in ("sky", "sky/main"):
        assert read(folder)["ra"].to_pylist() == [9, 10, 100]
    assert "3 pairs" in skytune("match", "sky", "sky", "--radius", 1).stderr


def test_the_keys_of_a_partitioned_folder_become_columns():
    for band, flux in (("g", 1.5), ("r%20wide", 2.5)):
        Path(f"data/band={band}").mkdir(parents=True)
        pq.write_table(pa.table({"flux": [flux]}), f"data/band={band}/part-0.parquet")
    assert read("data").to_pydict() == {"flux": [1.5, 2.5], "band": ["g", "r wide"]}


@pytest.mark.parametrize("group_rows", [1000, 3_000_000])
def test_row_groups_of_any_size_keep_their_order(group_rows):
    table = pa.table({"id": pa.array(range(group_rows * 2 if group_rows < 1e6 else 2_200_000))})
    pq.write_table(table, "in.parquet", row_group_size=group_rows)
    assert read("in.parquet")["id"].equals(table["id"])


def test_types_that_only_arrow_has_become_exact_text():
    table = {
        "kind": pa.array(["star", "galaxy"]).dictionary_encode(),
        "day": [datetime.date(2024, 2, 29), None],
        "price": [Decimal("0.10"), Decimal("12345678901234567890.12")],
    }
    convert(save_arrow(table), "out.fits")
    assert read("out.fits").to_pydict() == {
        "kind": ["star", "galaxy"],
        "day": ["2024-02-29", None],
        "price": ["0.10", "12345678901234567890.12"],
    }


@pytest.mark.parametrize(("kind", "name"), [*FORMATS.items(), ("csv.gz", "t.csv.gz")])
def test_a_failure_leaves_the_old_output_as_it_was(catalogue, kind, name):
    convert(catalogue, name, "--format", kind)
    whole = Path(name).read_bytes()

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    arguments = ["convert", catalogue, "-o", name, "--overwrite", "--format", kind]
    assert f"{name}: cannot write" in refusal(*arguments, preexec_fn=fill_the_disk)
    Path("cut").write_bytes(whole[: len(whole) * 2 // 3].rsplit(b",", 1)[0][:-9])
    assert "cut: " in refusal("convert", "cut", "-o", name, "--overwrite")
    assert Path(name).read_bytes() == whole


def peak_bytes_to_convert(name):
    return peak_bytes("convert", name, "-o", "peak.arrow", "--set=threads=2")


def test_memory_does_not_follow_the_size_of_the_file():
    skytune("generate", "--rows", "2M", "-o", "a.fits")
    convert("a.fits", "a.vot", "--format", "votable-tabledata")
    assert Path("a.vot").stat().st_size > 200e6
    assert peak_bytes_to_convert("a.vot") < 150e6


def mixed_table(rows, numbers):
    random = np.random.default_rng(1)
    ids = pa.array(np.arange(rows), mask=random.random(rows) < 0.1)
    cells = {f"x{i}": pa.array(random.random(rows)) for i in range(numbers)}
    return pa.table(
        {
            "name": pa.array(np.arange(rows).astype(str)),
            "pair": pa.StructArray.from_arrays([ids, ids], ["a", "b"]),
            "list": pa.ListArray.from_arrays(np.arange(rows + 1, dtype="i4"), ids),
            "flag": pa.array(random.random(rows) < 0.5, mask=random.random(rows) < 0.1),
        }
        | cells
    )


@pytest.mark.parametrize("new_writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_one_huge_arrow_batch_is_read_a_part_at_a_time(new_writer):
    table = mixed_table(300_000, 70)
    with new_writer("one.arrow", table.schema) as writer:
        writer.write_table(table)
    assert Path("one.arrow").stat().st_size > 170e6
    assert peak_bytes_to_convert("one.arrow") < 150e6
    convert("one.arrow", "b.arrow", "--exclude", "x3")
    assert pa.ipc.open_file("b.arrow").read_all().equals(table.drop_columns("x3"))


def test_a_wide_row_group_is_read_in_bands_of_columns():
    table = mixed_table(140_000, 45)
    pq.write_table(table, "wide.parquet")
    convert("wide.parquet", "b.arrow")
    assert pa.ipc.open_file("b.arrow").read_all().equals(table)
    said = refusal("convert", "wide.parquet", "-o", "c.arrow", env={"TMPDIR": "missing"})
    assert "wide.parquet" in said
    assert "missing" in said


@pytest.mark.usefixtures("no_report")
def test_the_harness_compares_tables_by_content(catalogue):
    for kind in ("votable", "parquet", "csv"):
        convert(catalogue, kind, "--format", kind)
    skytune("generate", "--rows", 5000, "--seed", 2, "-o", "other", "--format", "votable")
    sources = '["a.fits", "votable", "parquet", "csv", "other"]'
    write("c.toml", f'command = ["cp", "{{source}}", "{{output}}"]\n[knobs]\nsource = {sources}')
    skytune("sweep", "c.toml", "-o", "out", "--budget", "2s", status=1)
    assert [name for name, row in by_knob("source").items() if row["status"] == "wrong"] == [
        "other"
    ]


def test_info_describes_a_table(catalogue):
    lines = skytune("info", catalogue).stdout.splitlines()
    assert lines[:2] == [
        "a.fits: FITS binary table, HDU 1, 5,000 rows, 5 columns",
        "Positions: ra and dec (icrs)",
    ]
    assert lines[5].split() == ["ra", "float64", "deg", "pos.eq.ra;meta.main"]
