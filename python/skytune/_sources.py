"""Tables of every kind, as the inputs of a job."""

import json
import os
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from skytune import _native
from skytune._calls import File, file_name
from skytune._columns import is_arrow, to_arrow
from skytune._positions import ArrowStream, SkyCoord, angles_of, in_frame, is_skycoord

if TYPE_CHECKING:
    import pyarrow as pa


class AstropyTable(Protocol):
    @property
    def colnames(self) -> list[str]: ...


type InMemory = ArrowStream | AstropyTable | SkyCoord | Mapping[str, Any] | np.ndarray[Any, Any]
type Source = File | InMemory
# Several are joined end to end.
type Sources = Source | Sequence[Source]


def _coordinate_columns(coords: Any, prefix: str) -> list[tuple["pa.Field", "pa.Array"]]:
    """Galactic positions stay so, and any others become ICRS."""
    import pyarrow as pa

    if getattr(coords, "frame", coords).name == "galactic":
        labels = {"l": {"ucd": "pos.galactic.lon"}, "b": {"ucd": "pos.galactic.lat"}}
    else:
        coords = in_frame(coords, "icrs")
        labels = {name: {"ucd": f"pos.eq.{name}", "frame": "ICRS"} for name in ("ra", "dec")}
    columns = []
    for (name, notes), angles in zip(labels.items(), angles_of(coords), strict=True):
        array, metadata = to_arrow(angles.reshape(-1))
        columns.append((pa.field(prefix + name, array.type, metadata=metadata | notes), array))
    return columns


def _table_of(columns: Mapping[str, Any], meta: Mapping[Any, Any]) -> "pa.Table":
    import pyarrow as pa

    pairs = []
    for name, values in columns.items():
        if is_skycoord(values):
            pairs += _coordinate_columns(values, f"{name}." if name else "")
            continue
        try:
            array, metadata = to_arrow(values)
        except (TypeError, pa.ArrowException) as error:
            raise TypeError(f"column '{name}' has no form in a table: {error}") from None
        pairs.append((pa.field(str(name), array.type, metadata=metadata), array))
    for field, array in pairs:
        if len(array) != len(pairs[0][1]):
            raise _native.Error(
                f"column '{field.name}' has {len(array)} rows, "
                f"but '{pairs[0][0].name}' has {len(pairs[0][1])}"
            )
    scalars = {
        str(key): value.item() if isinstance(value, np.generic) else value
        for key, value in meta.items()
        if isinstance(value, str | int | float | np.integer | np.floating | np.bool_)
    }
    # As astropy puts it in a Parquet file. JSON is YAML.
    header = json.dumps({"datatype": [], "meta": scalars}, ensure_ascii=False)
    schema = pa.schema(
        [field for field, _ in pairs], {"table_meta_yaml": header} if scalars else {}
    )
    return pa.Table.from_arrays([array for _, array in pairs], schema=schema)


def _in_arrow(source: Any) -> "pa.Table":
    import pyarrow as pa

    if hasattr(type(source), "select_dtypes"):
        # A pandas frame that was made from FITS records is big-endian, which Arrow refuses.
        swapped = {
            name: kind.newbyteorder("=")
            for name, kind in source.dtypes.items()
            if isinstance(kind, np.dtype) and not kind.isnative
        }
        source = source.astype(swapped) if swapped else source
    if is_arrow(source):
        table = pa.RecordBatchReader.from_stream(source).read_all()
        # pandas adds its index once rows have been picked from a frame.
        extra = [name for name in table.column_names if name.startswith("__index_level_")]
        return table.drop_columns(extra) if extra else table
    if is_skycoord(source):
        return _table_of({"": source}, {})
    if hasattr(source, "colnames"):
        return _table_of(source.columns, source.meta)
    if isinstance(source, Mapping):
        return _table_of(source, {})
    if isinstance(source, np.ndarray) and source.dtype.names:
        return _table_of({name: source[name] for name in source.dtype.names}, {})
    raise TypeError(
        "a table is a path, an astropy Table, a SkyCoord, a dict of columns, a structured array "
        f"or an Arrow stream, and not a {type(source).__name__}"
    )


def inputs_of(sources: Sources) -> tuple[list[str], dict[str, object]]:
    """A name for each, and the streams of those that are in memory."""
    listed: Sequence[Any] = sources if isinstance(sources, list | tuple) else [sources]
    if not listed:
        raise _native.Error("no table was given")
    names = []
    streams = {}
    for number, source in enumerate(listed, 1):
        if isinstance(source, str | os.PathLike):
            names.append(file_name(source))
        else:
            names.append("<table>" if len(listed) == 1 else f"<table {number}>")
            streams[names[-1]] = _in_arrow(source).__arrow_c_stream__()
    return names, streams


def received(capsule: object) -> "pa.Table":
    """The table in a stream from C++."""
    import pyarrow as pa

    stream = SimpleNamespace(__arrow_c_stream__=lambda requested_schema=None: capsule)
    return pa.RecordBatchReader.from_stream(stream).read_all()
