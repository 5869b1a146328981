"""The commands, as functions of tables.

Each takes any further option of its command as a keyword, with "_" for "-".
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from skytune import _native
from skytune._calls import Angle, Calling, File, Knobs, angle_text, file_name, options_of, order_of
from skytune._kernels import Find
from skytune._sources import Source, Sources, inputs_of
from skytune._table import Table

type Names = str | Sequence[str] | None
type Join = Literal["1and2", "1or2", "all1", "all2", "1not2", "2not1", "1xor2"]


class SkyMap(Table):
    """HEALPix pixels: `PIXEL`, `count`, then `COLUMN_COMBINER` for each value."""

    @property
    def nside(self) -> int:
        return int(self.meta["NSIDE"])

    @property
    def nest(self) -> bool:
        return bool(self.meta["ORDERING"] == "NESTED")

    def full_sky(self, column: str = "count", fill: float | None = None) -> NDArray[Any]:
        """An array of all pixels, as healpy takes it. Empty ones get `fill`, which is by default 0
        for `count` and otherwise NaN."""
        if fill is None:
            fill = 0 if column == "count" else np.nan
        values = self[column]
        pixels = np.full(12 * self.nside**2, fill, np.result_type(values.dtype, fill))
        pixels[self["PIXEL"]] = np.ma.filled(values.astype(pixels.dtype, copy=False), fill)
        return pixels


def _run(job: str, sources: Sources, knobs: Knobs, tuned: File | None, /, **options: Any) -> object:
    with Calling(knobs, tuned) as call:
        return _native.run_job(call, job, *inputs_of(sources), options_of(**options))


def read(
    source: Sources,
    *,
    columns: Names = None,
    where: str | None = None,
    knobs: Knobs = None,
    tuned: File | None = None,
    **options: Any,
) -> Table:
    """Reads FITS, VOTable, CSV, ECSV, Parquet or Arrow, as ``skytune convert`` does.

    `source` is a file, "FILE#HDU", a folder, a wildcard or a table in memory, or a list of them to
    join end to end. Only `columns` are decoded. `where` is such as ``"parallax > 10"``.
    """
    return Table._of(_run("convert", source, knobs, tuned, columns=columns, where=where, **options))


def write(
    source: Sources,
    file: File,
    *,
    format: str | None = None,
    overwrite: bool = False,
    knobs: Knobs = None,
    tuned: File | None = None,
    **options: Any,
) -> None:
    """Writes a table, whole or not at all, in the format that the file's extension names.

    It takes what `read` takes. Files are streamed, and never held in memory.
    """
    with Calling(knobs, tuned) as call:
        given = options_of(format=format, **options)
        _native.write_table(call, *inputs_of(source), given, file_name(file), bool(overwrite))


def match_tables(
    *tables: Source,
    radius: Angle | None = None,
    find: Find | None = None,
    join: Join = "1and2",
    columns: Names = None,
    knobs: Knobs = None,
    tuned: File | None = None,
    **options: Any,
) -> Table:
    """The joined rows of two tables or more, as ``skytune match`` writes them.

    Position columns are found by UCD or name, or given as `ra1`, `dec1`, `ra2` and so on. `radius`
    and `find` are as for `match`. Other options include `error1`, `nearest`, `key` and `epoch`.
    """
    within = None if radius is None else angle_text(radius)
    options.update(radius=within, find=find, join=join, columns=columns)
    return Table._of(_run("match", tables, knobs, tuned, **options))


def group_table(
    table: Source,
    radius: Angle | None = None,
    *,
    action: Literal["identify", "keep0", "keep1"] = "identify",
    knobs: Knobs = None,
    tuned: File | None = None,
    **options: Any,
) -> Table:
    """Friends of friends, as ``skytune group`` writes them.

    "identify" adds `GroupID` and `GroupSize`, masked for lone rows. "keep0" keeps the lone rows,
    and "keep1" those and the first row of each group.
    """
    within = None if radius is None else angle_text(radius)
    return Table._of(_run("group", table, knobs, tuned, radius=within, action=action, **options))


def skymap(
    source: Sources,
    *,
    order: int | None = None,
    nside: int | None = None,
    nest: bool = True,
    values: Mapping[str, str | Sequence[str]] | None = None,
    coordsys: Literal["equatorial", "icrs", "galactic", "ecliptic"] | None = None,
    where: str | None = None,
    knobs: Knobs = None,
    tuned: File | None = None,
    **options: Any,
) -> SkyMap:
    """Counts rows in HEALPix pixels, and combines their values, as ``skytune skymap`` does.

    Give `order` or `nside`. Unlike healpy's, the default scheme is NESTED. `values` is such as
    ``{"parallax": ["median", "std"], "mag": "min"}``. Only pixels that have rows are listed;
    `SkyMap.full_sky` gives the array that healpy takes.
    """
    wanted = [
        f"{column}:{combiner}"
        for column, combiners in (values or {}).items()
        for combiner in ([combiners] if isinstance(combiners, str) else combiners)
    ]
    if more := options.get("value"):
        wanted.append(more)
    options.update(order=order_of(order, nside), value=wanted, coordsys=coordsys, where=where)
    return SkyMap._of(_run("skymap", source, knobs, tuned, **{"ring": not nest, **options}))


def stats(
    source: Sources,
    *,
    columns: Names = None,
    by: str | None = None,
    quantiles: float | str | Sequence[float | str] | None = None,
    where: str | None = None,
    knobs: Knobs = None,
    tuned: File | None = None,
    **options: Any,
) -> Table:
    """A row for each column, or with `by` for each group and column, as ``skytune stats`` gives.

    It has `count`, `nulls`, `min`, `max`, `mean` and `std` (with n - 1), and exact `quantiles`,
    which are from 0 to 1 and are named such as `p5` and `median`.
    """
    options.update(columns=columns, by=by, quantiles=quantiles, where=where)
    return Table._of(_run("stats", source, knobs, tuned, **options))
