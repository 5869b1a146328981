"""Tables as plain Python values, from skytune and from the libraries that it is compared with."""

import json
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
from astropy.table import Table
from running import skytune

FORMATS = {
    "fits": "t.fits",
    "votable": "t.vot",
    "votable-binary": "b.vot",
    "votable-tabledata": "d.vot",
    "ecsv": "t.ecsv",
    "parquet": "t.parquet",
    "arrow": "t.arrow",
    "arrow-stream": "t.arrows",
}


def convert(source, target, *options, **run_options):
    return skytune("convert", source, "-o", target, "--overwrite", *options, **run_options)


def read(source, *options):
    """What skytune makes of a table, as an Arrow table."""
    convert(source, "read.arrow", *options)
    return pa.ipc.open_file(pa.BufferReader(Path("read.arrow").read_bytes())).read_all()


def info(source):
    return json.loads(skytune("info", source, "--json").stdout)


def save_arrow(table, name="in.arrow"):
    table = pa.table(table)
    with pa.ipc.new_file(name, table.schema) as writer:
        writer.write_table(table)
    return name


def astropy_read(name, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return Table.read(name, **options)


def plain(cell):
    """A cell with its arrays flat, and None for whatever formats use for null."""
    if isinstance(cell, np.ndarray | np.generic) and cell is not np.ma.masked:
        cell = cell.tolist()
    if isinstance(cell, complex):
        cell = [cell.real, cell.imag]
    if isinstance(cell, list):
        flat = []
        for element in cell:
            value = plain(element)
            flat += value if isinstance(value, list) else [value]
        return flat if any(value is not None for value in flat) else None
    if isinstance(cell, bytes):
        cell = cell.decode()
    if isinstance(cell, str):
        return cell.rstrip(" ") or None
    return None if cell is np.ma.masked or cell != cell else cell


def columns(table):
    """{name: cells}, from an Arrow or an astropy table."""
    if isinstance(table, pa.Table):
        return {name: [plain(cell) for cell in cells] for name, cells in table.to_pydict().items()}
    return {name: [plain(cell) for cell in table[name]] for name in table.colnames}
