import base64
import struct
from pathlib import Path

import numpy as np
import pytest
from astropy.io import votable
from astropy.table import Table
from running import refusal, skytune, write
from tables import astropy_read, columns, convert, info, read, save_arrow

FIELDS = '<FIELD name="id" datatype="long"/><FIELD name="name" datatype="char" arraysize="*"/>'
ROWS = "<TR><TD>1</TD><TD>a</TD></TR>\n<TR><TD/><TD>b</TD></TR>"


def document(data=f"<TABLEDATA>{ROWS}</TABLEDATA>", fields=FIELDS, before="", after="", head=""):
    table = f"<TABLE>{fields}<DATA>{data}</DATA></TABLE>"
    return write("t.vot", f"{head}<VOTABLE><RESOURCE>{before}{table}{after}</RESOURCE></VOTABLE>")


def stream(text):
    return f'<BINARY2><STREAM encoding="base64">{text}</STREAM></BINARY2>'


def encoded(*rows):
    packed = [struct.pack(">bqi", 0, number, len(name)) + name for number, name in rows]
    return base64.b64encode(b"".join(packed)).decode()


def refused(name="t.vot"):
    return refusal("convert", name, "-o", "out.fits")


@pytest.mark.parametrize("serialization", ["tabledata", "binary", "binary2"])
def test_what_astropy_writes_reads_the_same_with_any_knobs(serialization):
    random = np.random.default_rng(2)
    table = Table(
        {
            "id": random.integers(2**62, 2**63, 500),
            "flux": np.ma.array(random.random(500), mask=random.random(500) < 0.3),
            "name": np.array(["é<&" * (i % 5) for i in range(500)], object),
            "pair": random.random((500, 2)).astype(np.float32),
        }
    )
    table["name"].meta["_votable_string_dtype"] = "unicodeChar"
    votable.from_table(table).to_xml("t.vot", tabledata_format=serialization)
    for knob in ("base64=simd", "base64=bytewise", "block_rows=1", "block_rows=7"):
        assert columns(read("t.vot", "--set", knob)) == columns(table), knob


@pytest.mark.parametrize("block_rows", [1, 2, 16384])
def test_rows_are_split_only_where_xml_says_they_end(block_rows):
    trap = "</TD></TR></TABLEDATA>"
    rows = (
        f"<TR><TD>1</TD><TD><![CDATA[{trap}]]></TD></TR><!-- {trap} --><?note {trap} ?>"
        "<TR ID='r'><TD >2</TD\n><TD>&lt;&#x3b2;?!</TD></TR\n>"
    )
    table = read(
        document(f"<TABLEDATA>{rows * 20}</TABLEDATA>"), "--set", f"block_rows={block_rows}"
    )
    assert table.to_pydict() == {"id": [1, 2] * 20, "name": [trap, "<β?!"] * 20}


def test_the_declared_encoding_holds_for_the_rows():
    document(head='<?xml version="1.0" encoding="ISO-8859-1"?>')
    Path("t.vot").write_bytes(Path("t.vot").read_text().replace(">a<", ">é<").encode("latin-1"))
    assert read("t.vot")["name"].to_pylist() == ["é", "b"]


@pytest.mark.parametrize("data", ["", "<TABLEDATA/>", "<TABLEDATA></TABLEDATA>", stream("\n")])
def test_a_table_may_have_no_rows(data):
    assert read(document(data)).to_pydict() == {"id": [], "name": []}


@pytest.mark.parametrize("kind", ["votable", "votable-tabledata"])
def test_a_file_cut_anywhere_is_refused(kind):
    convert(save_arrow({"id": range(30), "name": ["abc"] * 30}), "whole.vot", "--format", kind)
    text = Path("whole.vot").read_text().rstrip()
    for size in [*range(60, len(text), 71), len(text) - 1]:
        assert "truncated" in refused(write("t.vot", text[:size])), size


def test_the_status_of_a_query_counts():
    status = '<INFO name="QUERY_STATUS" value="{}">Out of time</INFO>'
    for place in ("before", "after"):
        document(**{place: status.format("ERROR")})
        assert 'QUERY_STATUS=ERROR, "Out of time"' in refused()
        done = skytune("convert", document(**{place: status.format("OVERFLOW")}))
        assert done.stderr.count("OVERFLOW") == 1
        assert done.stdout == "id,name\n1,a\n,b\n"


def test_nothing_outside_the_file_is_read():
    write("private.txt", "private")
    rows = "<TABLEDATA><TR><TD>1</TD><TD>&outside;</TD></TR></TABLEDATA>"
    document(rows, head='<!DOCTYPE VOTABLE [<!ENTITY outside SYSTEM "private.txt">]>')
    assert "entities are never expanded or fetched" in refused()
    document(rows, head='<!DOCTYPE VOTABLE SYSTEM "private.txt">')
    assert "row 1, column 'name': bad XML: undefined entity" in refused()
    document('<BINARY><STREAM href="private.txt"/></BINARY>')
    assert "links are never followed" in refused()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            f"<TABLEDATA>{ROWS}<TR><TD>3</TD></TR></TABLEDATA>",
            "row 3, column 'name': the row has 1",
        ),
        (f"<TABLEDATA>{ROWS}<TR><TD/><TD/><TD/></TR></TABLEDATA>", "row 3: the row has more cells"),
        (
            f"<TABLEDATA>{ROWS.replace('1', 'one')}</TABLEDATA>",
            "row 1, column 'id': \"one\" is not",
        ),
        (f"<TABLEDATA>{ROWS.replace('1', '9' * 20)}</TABLEDATA>", "is out of the range of int64"),
        (stream(encoded((1, b"ab")) + "AAAA*AAA"), "row 2, column 'id': bad base64"),
        (stream(encoded((1, b"ab"), (2, b"cdefg"))[:-4]), "row 2, column 'name': truncated"),
        (stream(encoded((1, b"ab")) + "A" * 12 + "f///////"), "row 2, column 'name': truncated"),
    ],
)
@pytest.mark.parametrize("method", ["simd", "bytewise"])
def test_bad_rows_are_refused_with_their_place(data, cause, method):
    message = refusal("convert", document(data), "-o", "out.fits", "--set", f"base64={method}")
    assert "t.vot: " in message
    assert cause in message


def test_tables_are_picked_by_number_or_name():
    second = f'<TABLE name="stars">{FIELDS}<DATA>{stream(encoded((7, b"z")))}</DATA></TABLE>'
    assert "first of 2 tables; t.vot#2" in skytune("convert", document(after=second)).stderr
    assert [read(f"t.vot#{part}")["id"][0].as_py() for part in (1, 2, "Stars")] == [1, 7, 7]
    assert "did you mean 'stars'" in refused("t.vot#star")


FK4 = '<COOSYS ID="c" system="eq_FK4" equinox="B1950"/>'


@pytest.mark.parametrize(
    ("reference", "places", "frame"),
    [
        ('ref="c"', {"before": FK4}, "fk4 (equinox 1950)"),
        ('ref="c"', {"after": FK4}, "fk4 (equinox 1950)"),
        ("", {"before": FK4}, "fk4 (equinox 1950)"),
        ('ref="c"', {"before": '<COOSYS ID="c" system="galactic"/>'}, "galactic"),
        ('ref="d"', {"before": FK4 + '<COOSYS ID="d" system="ICRS"/>'}, "icrs"),
        ("", {"before": FK4 + '<COOSYS ID="d" system="ICRS"/>'}, "fk4 1950.0 or icrs"),
    ],
)
def test_a_coosys_reaches_the_positions_and_the_output(reference, places, frame):
    fields = "".join(
        f'<FIELD name="{name}" datatype="double" {reference}/>' for name in ("ra", "dec")
    )
    document("<TABLEDATA><TR><TD>0</TD><TD>0</TD></TR></TABLEDATA>", fields, **places)
    convert("t.vot", "t.fits")
    convert("t.fits", "back.vot")
    for name in ("t.vot", "t.fits", "back.vot"):
        assert info(name)["positions"]["frame"].startswith(frame)
    write("centre.csv", "ra,dec\n266.404988,-28.936178\n")
    arguments = ["match", "t.vot", "centre.csv", "--radius", 1]
    if frame.startswith("fk4"):
        assert "can be converted to icrs" in refusal(*arguments)
    else:
        assert len(skytune(*arguments).stdout.splitlines()) == (2 if frame == "galactic" else 1)


def test_markup_in_a_name_or_a_cell_stays_text():
    table = {'a"><FIELD name="b': ["</TD><TD>", "]]>"]}
    convert(save_arrow(table), "t.vot", "--format", "votable-tabledata")
    assert columns(astropy_read("t.vot", use_names_over_ids=True)) == table
