"""Coordinates of every kind, as arrays of degrees."""

import functools
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skytune import _native
from skytune._columns import is_arrow, split_mask, to_numpy


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class SkyCoord(Protocol):
    """Or any of astropy's frames, with data."""

    def is_equivalent_frame(self, other: Any, /) -> bool: ...


type Coordinates = ArrayLike | ArrowStream


def is_skycoord(value: object) -> bool:
    return hasattr(type(value), "is_equivalent_frame")


def in_frame(coords: Any, name: str) -> Any:
    """Unchanged if it is there already."""
    if getattr(coords, "frame", coords).name == name:
        return coords
    from astropy.coordinates import SkyCoord

    return SkyCoord(coords, copy=False).transform_to(name)


def angles_of(coords: Any) -> tuple[Any, Any]:
    """Longitude and latitude in its own frame."""
    data = coords.data if hasattr(coords.data, "lon") else coords.spherical
    return data.lon, data.lat


def degrees(values: Any, name: str) -> NDArray[np.float64]:
    """Contiguous, and NaN where masked. If `values` are so already, it is a view of them."""
    if is_arrow(values):
        import pyarrow as pa

        values = to_numpy(pa.chunked_array(values))
    unit = getattr(values, "unit", None)
    data, mask = split_mask(values)
    if data.dtype.kind not in "fiu":
        raise TypeError(f"{name}: holds {data.dtype}, not numbers")
    if mask is not None:
        data = np.where(mask, np.nan, data.astype(np.float64, copy=False))
    data = np.require(data, np.float64, ["C", "A"])
    if unit is None:
        return data
    # A table's column may have a unit that astropy does not know, such as DEG.
    is_quantity = hasattr(values, "to_value")
    scale = unit.to("deg") if is_quantity else _native.degrees_per(str(unit) or "deg")
    return data if scale == 1 else np.asarray(data * scale)


def takes_skycoords[R](count: int) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Lets a SkyCoord stand for each of a function's first `count` pairs of coordinates. Unless all
    are in one frame, they are converted to ICRS."""

    def decorate(function: Callable[..., R]) -> Callable[..., R]:
        @functools.wraps(function)
        def expanded(*args: Any, **kwargs: Any) -> R:
            coords = [each for each in args if is_skycoord(each)]
            are_alike = len(coords) == count and all(
                coords[0].is_equivalent_frame(other) for other in coords[1:]
            )
            spread: list[Any] = []
            for each in args:
                if is_skycoord(each):
                    spread += angles_of(each if are_alike else in_frame(each, "icrs"))
                else:
                    spread.append(each)
            return function(*spread, **kwargs)

        return expanded

    return decorate
