"""Delimited text, as programs write it and as people save it."""

import csv
import gzip
import io
from pathlib import Path

import pytest
from running import refusal, skytune, write
from tables import columns, convert, info, read, save_arrow

CLEAN = "id,ra,dec,name\n1,10.5,-3.25,abc\n2,11.25,4.5,de f\n3,0.125,,x\n"
TABLE = {
    "id": [1, 2, 3],
    "ra": [10.5, 11.25, 0.125],
    "dec": [-3.25, 4.5, None],
    "name": ["abc", "de f", "x"],
}
SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "comments": '# a, "b\n\n#c\n' + CLEAN.replace("\n2", '\n# 4,5,"6,7\n2'),
    "names in a comment": "# " + CLEAN,
    "title": "My stars, 2024\n\n" + CLEAN,
    "spreadsheet title": "My stars,,,\n,,,\n" + CLEAN,
    "groups above the names": ",Position,,\n" + CLEAN,
    "units": CLEAN.replace("\n", "\n,deg,deg,\n", 1),
    "blank rows": CLEAN.replace("\n2", "\n\n  \n,,,\n2") + ",,,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "padding": CLEAN.replace(",", ", ").replace("de f", '"de f" '),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "null words": CLEAN.replace(",,", ",N/A,").replace("-3", "\u22123"),
    "aligned": " id     ra    dec name\n--- ------ ------ ----\n  1   10.5  -3.25 abc\n"
    '  2  11.25    4.5 "de f"\n  3  0.125    nan x\n',
}


def saved(text, name="t.csv"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("block_rows", [1, 16384])
def test_a_file_as_people_save_it_gives_the_clean_table(way, block_rows):
    assert read(saved(SAVED[way]), "--set", f"block_rows={block_rows}").to_pydict() == TABLE


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["5929246508730155393", ""], "int64", [5929246508730155393, None]),
        (["18446744073709551615", "1"], "uint64", [2**64 - 1, 1]),
        (["1", "0.1"], "double", [1, 0.1]),
        (["000.05", "+38.3"], "double", [0.05, 38.3]),
        (["TRUE", "false"], "bool", [True, False]),
        (["", "null"], "double", [None, None]),
        (["", "7"], "int64", [None, 7]),
        (["1", "007"], "string", None),
        (["1.5", "5929246508730155393"], "string", None),
        (["-1", "18446744073709551615"], "string", None),
        (["1", "123456789012345678901234"], "string", None),
        (["-00:30:00", "+00:30:00"], "string", None),
        (["true", "1"], "string", None),
    ],
)
def test_a_type_holds_every_cell_wherever_the_odd_one_is(cells, kind, values):
    first, last = cells
    # The last row lies beyond the megabyte that the first guess is made from.
    for repeats in (1, 12000):
        text = "pad,x\n" + f"{'p' * 100},{first}\n" * repeats + f"p,{last}\n"
        column = read(saved(text))["x"]
        assert str(column.type) == kind
        assert column.to_pylist()[-2:] == (values or cells)
        assert len(column) == repeats + 1


def test_a_late_cell_is_named_and_printing_waits_for_it():
    done = skytune("convert", saved("pad,x\n" + f"{'p' * 100},1\n" * 12000 + "p,1 or 2\n"))
    assert "column 'x' is read as text, because it holds \"1 or 2\"" in done.stderr
    assert len(done.stdout.splitlines()) == 12002


def test_declinations_just_south_of_the_equator_keep_their_sign():
    write("parts.csv", "ra,d,m,s\n10,-0,30,0\n20,1,0,0\n")
    write("text.csv", "RA,Dec\n00:40:00,-00:30:00\n00:40:00,\n")
    write("both.csv", "ra,dec,side\n10,-0.5,south\n10,0.5,north\n10,0,zero\n")
    for options in (["parts.csv", "--dec2", "d,m,s"], ["text.csv"]):
        rows = skytune("match", "both.csv", *options, "--radius", 1).stdout.splitlines()[1:]
        assert [row.split(",")[2] for row in rows] == ["south"]


def test_a_file_with_no_names_loses_no_row():
    table = read(saved("1 10.5 a\n2 11.5 b\n"))
    assert table.to_pydict() == {"col1": [1, 2], "col2": [10.5, 11.5], "col3": ["a", "b"]}


@pytest.mark.parametrize(
    "table",
    [
        {"name": ["NGC 1", None, "NGC 2"]},
        {"a": ["x", None, "#y"], "b": [1, None, 2]},
        {"a b": ["x\ny", '5" wide', " padded "], "c;d": ["1,5", "a|b", "a\tb"]},
        {"ra": ["12 30 00", "13 00 00"], "dec": ["-00 30 00", "+10 00 00"]},
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
def test_awkward_text_comes_back(table, name):
    convert(save_arrow(table), name)
    assert read(name, "--set", "block_rows=1").to_pydict() == table


def test_a_formula_stays_text_and_a_catalogue_value_stays_as_it_is():
    formulas = ["=1+1", "@SUM(A1)", "-2+cmd|'x'!A0", "'=1+1"]
    values = ["-00:30:00", "+49 21.4", "-", "-1.25(3)", "+BD 12"]
    convert(save_arrow({"n": range(9), "=A1": formulas + values}), "t.csv")
    cells = [row[1] for row in csv.reader(io.StringIO(Path("t.csv").read_text()))]
    assert cells == ["'" + text for text in ["=A1", *formulas]] + values
    assert read("t.csv")["=A1"].to_pylist() == formulas + values


def test_a_gaia_bulk_file():
    text = (
        "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:\n"
        "# - {name: source_id, datatype: int64, meta: {ucd: meta.id}}\n"
        "# - {name: flux, datatype: float32, unit: mag}\n"
        "# - {name: library, datatype: string}\n# - {name: has_rv, datatype: bool}\n"
        "source_id,flux,library,has_rv\n"
        '5929246508730155393,null,null,"False"\nnull,1.5,"MARCS",null\n'
    )
    Path("GaiaSource.csv.gz").write_bytes(
        gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode())
    )
    assert columns(read("GaiaSource.csv.gz")) == {
        "source_id": [5929246508730155393, None],
        "flux": [None, 1.5],
        "library": [None, "MARCS"],
        "has_rv": [False, None],
    }
    assert info("GaiaSource.csv.gz")["format"] == "ECSV, gzip"
    bad = saved(text.replace("1.5", "bright"))
    assert "t.csv: row 2, column 'flux': \"bright\" is not" in refusal(
        "convert", bad, "-o", "o.fits"
    )


VIZIER = (
    "#Coosys\tB1950:\teq_FK4 B1950\n#Table\tt:\n#Name: I/1\n"
    "#Column\tRA1950\t(F5.1)\tRight ascension\t[ucd=pos.eq.ra;meta.main]\n"
    "#Column\tDE1950\t(F5.1)\tDeclination\t[ucd=pos.eq.dec;meta.main]\n"
    "#Column\tCode\t(A3)\tA code\t[ucd=meta.code]\n"
    "RA1950\tDE1950\tCode\ndeg\tdeg\t \n-----\t-----\t---\n010.5\t+02.0\t 12\n011.5\t     \t   \n\n"
)


def test_a_vizier_export_and_what_it_says_at_its_end():
    assert read(saved(VIZIER)).to_pydict() == {
        "RA1950": [10.5, 11.5],
        "DE1950": [2, None],
        "Code": ["12", None],
    }
    assert info("t.csv")["positions"]["frame"] == "fk4 (equinox 1950)"
    assert "OVERFLOW" in skytune("convert", saved(VIZIER + "#INFO\tQUERY_STATUS=OVERFLOW\n")).stderr
    failed = saved(VIZIER + "#INFO\tQUERY_STATUS=ERROR\n")
    assert "incomplete" in refusal("convert", failed, "-o", "out.fits")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "4,1.5\n", "row 4, column 'dec': the row that starts \"4\" has 2 cells"),
        (CLEAN + "4,1,2,x,y\n", 'row 4: the row that starts "4" has 5 cells'),
        ("a,b,c\n" + "1,2,3\n" * 300000 + "1,2\n", "row 300,001, column 'c'"),
        ("a,b,c\n1,2,3,4\n5,6,7,8\n", "row 1 has 4 cells, but the line above it has 3"),
        (CLEAN + '4,1,2,"open\n', "row 4: a quote is never closed"),
        ("", "is empty"),
        ("# nothing\n", "holds no table"),
        (
            CLEAN.replace("abc", "é").encode("latin-1"),
            "row 1, column 'name': \"\\xe9\" is not UTF-8",
        ),
        (CLEAN.encode("utf-16"), "is UTF-16"),
        (gzip.compress(CLEAN.encode())[:-5], "truncated: the gzip data ends early"),
        (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "the gzip data is damaged"),
    ],
    ids=range(11),
)
def test_bad_text_is_refused_with_its_place(content, cause):
    Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    message = refusal("convert", "t.csv", "-o", "out.fits")
    assert "t.csv: " in message
    assert cause in message
