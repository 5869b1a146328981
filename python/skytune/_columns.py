"""One column, between NumPy and Arrow. Numbers in native order cross without a copy."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa


def is_arrow(values: object) -> bool:
    kind = type(values)
    # A pandas Series of NumPy's types is better taken as an array: it may be big-endian.
    if isinstance(getattr(values, "dtype", None), np.dtype):
        return False
    return hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")


def split_mask(values: Any) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """The plain array within any of NumPy's or astropy's, and its mask if that hides anything."""
    if not isinstance(values, np.ndarray):
        return np.asarray(values), None
    mask = getattr(values, "mask", None)
    data = np.asarray(getattr(values, "unmasked", values))
    return data, np.asarray(mask) if mask is not None and mask.any() else None


def _bitmap(flags: NDArray[np.bool_]) -> "pa.Buffer":
    import pyarrow as pa

    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _ragged_to_arrow(data: NDArray[Any], mask: NDArray[np.bool_] | None) -> "pa.Array":
    """pa.array would refuse big-endian cells, and ignore their masks."""
    import pyarrow as pa

    nulls = np.array([cell is None for cell in data]) | (False if mask is None else mask)
    cells = [np.ma.ravel(cell) for cell in data[~nulls]]
    ends = np.zeros(len(data) + 1, np.int64)
    ends[1:][~nulls] = [len(cell) for cell in cells]
    elements, _ = to_arrow(np.ma.concatenate([cell for cell in cells if len(cell)] or cells))
    kind = pa.large_list(elements.type)
    buffers = [_bitmap(~nulls), pa.py_buffer(ends.cumsum())]
    return pa.Array.from_buffers(kind, len(data), buffers, children=[elements])


def _flat_to_arrow(data: NDArray[Any], mask: NDArray[np.bool_] | None) -> "pa.Array":
    import pyarrow as pa

    if data.dtype.kind == "O":
        present = (cell for cell in (data if mask is None else data[~mask]) if cell is not None)
        if isinstance(next(present, None), np.ndarray):
            return _ragged_to_arrow(data, mask)
    if data.dtype.kind not in "biuf":
        native = data.astype(data.dtype.newbyteorder("="), copy=False)
        array = pa.array(native, mask=mask, from_pandas=data.dtype.kind == "O")
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        return array.cast(pa.large_string()) if data.dtype.kind == "S" else array
    kind = np.dtype(np.float32) if data.dtype.char == "e" else data.dtype.newbyteorder("=")
    cells = _bitmap(data) if kind.kind == "b" else pa.py_buffer(np.require(data, kind, ["C", "A"]))
    # pa.array would import pandas, if it is installed.
    buffers = [None if mask is None else _bitmap(~mask), cells]
    return pa.Array.from_buffers(pa.from_numpy_dtype(kind), len(data), buffers)


def to_arrow(values: Any) -> tuple["pa.Array | pa.ChunkedArray", dict[str, str]]:
    """The cells, and the metadata of their field."""
    import pyarrow as pa

    if is_arrow(values):
        return pa.chunked_array(values), {}
    if isinstance(values, list | tuple):
        return pa.array(values), {}
    described = getattr(values, "info", None)
    notes = {
        **(getattr(described, "meta", None) or {}),
        "unit": getattr(values, "unit", None),
        "description": getattr(described, "description", None),
    }
    metadata = {
        key: str(note)
        for key, note in notes.items()
        if isinstance(key, str) and note is not None and (key == "unit" or isinstance(note, str))
    }
    # An astropy Time.
    data, mask = split_mask(values.isot if hasattr(values, "jyear") else values)
    if data.ndim == 0:
        raise TypeError(f"a {type(values).__name__} is not an array")
    if data.dtype.kind == "c":
        data = np.stack([data.real, data.imag], axis=-1)
        mask = None if mask is None else np.stack([mask, mask], axis=-1)
        metadata["element"] = "complex"
    array = _flat_to_arrow(data.reshape(-1), None if mask is None else mask.reshape(-1))
    if data.ndim > 2:
        metadata["shape"] = ",".join(map(str, data.shape[1:]))
    if data.ndim > 1:
        kind = pa.list_(array.type, math.prod(data.shape[1:]))
        array = pa.Array.from_buffers(kind, len(data), [None], children=[array])
    return array, metadata


def notes_of(field: "pa.Field | pa.Schema") -> dict[str, str]:
    return {
        key.decode(errors="replace"): value.decode(errors="replace")
        for key, value in (field.metadata or {}).items()
    }


def _flags(bitmap: "pa.Buffer", array: "pa.Array") -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(bitmap, np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def _cells(array: "pa.Array", notes: dict[str, str]) -> NDArray[Any]:
    """What lies under a null is undefined."""
    import pyarrow as pa

    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        # to_pandas_dtype would import pandas.
        dtype = str(kind) if pa.types.is_integer(kind) else f"float{kind.bit_width}"
        buffer = memoryview(array.buffers()[1] or b"").toreadonly()
        return np.frombuffer(buffer, dtype, array.offset + len(array))[array.offset :]
    if pa.types.is_boolean(kind):
        return _flags(array.buffers()[1] or b"", array)
    if pa.types.is_large_string(kind):
        return np.array([text or "" for text in array.to_pylist()], dtype=str)
    if pa.types.is_large_list(kind):
        elements, ends = to_numpy(array.values), to_numpy(array.offsets)
        return np.fromiter((elements[a:b] for a, b in pairwise(ends)), object, len(array))
    if not pa.types.is_fixed_size_list(kind):
        return np.asarray(array.to_numpy(zero_copy_only=False))
    size = kind.list_size
    shape = [int(length) for length in notes.get("shape", str(size)).split(",")]
    elements = to_numpy(array.values.slice(array.offset * size, len(array) * size))
    cells = elements.reshape(len(array), *shape)
    if notes.get("element") != "complex":
        return cells
    numbers = np.ma.getdata(cells).view(np.result_type(cells.dtype, np.complex64))[..., 0]
    hidden = np.ma.getmaskarray(cells).any(axis=-1)
    return np.ma.MaskedArray(numbers, hidden) if hidden.any() else numbers


def to_numpy(
    array: "pa.Array | pa.ChunkedArray", notes: dict[str, str] | None = None
) -> NDArray[Any]:
    """A masked array if there are nulls. Numbers in one chunk are a read-only view."""
    import pyarrow as pa

    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    cells = _cells(array, notes or {})
    if array.null_count == 0:
        return cells
    bitmap = array.buffers()[0]
    nulls = np.ones(len(array), bool) if bitmap is None else ~_flags(bitmap, array)
    mask = nulls.reshape(-1, *[1] * (cells.ndim - 1)) | np.ma.getmaskarray(cells)
    return np.ma.MaskedArray(np.ma.getdata(cells), mask)
