"""One column, between NumPy and Arrow. Numbers in native order cross without a copy."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa


def is_arrow(values: object) -> bool:
    kind = type(values)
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


def _flat_to_arrow(data: NDArray[Any], mask: NDArray[np.bool_] | None) -> "pa.Array":
    import pyarrow as pa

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
    if not pa.types.is_fixed_size_list(kind):
        return np.asarray(array.to_numpy(zero_copy_only=False))
    size = kind.list_size
    shape = [int(length) for length in notes.get("shape", str(size)).split(",")]
    elements = to_numpy(array.values.slice(array.offset * size, len(array) * size))
    cells = elements.reshape(len(array), *shape)
    return cells[..., 0] + 1j * cells[..., 1] if notes.get("element") == "complex" else cells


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
