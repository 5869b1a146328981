"""The functions of arrays of positions."""

from typing import Literal, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from skytune import _native
from skytune._calls import Angle, Calling, File, Knobs, angle_text, order_of
from skytune._positions import Coordinates, SkyCoord, degrees, takes_skycoords

type Find = Literal["best", "best1", "best2", "mutual", "all"]


class Matches(NamedTuple):
    """Pairs, ordered by `rows1` and then by `rows2`. Separations are arcseconds."""

    rows1: NDArray[np.int64]
    rows2: NDArray[np.int64]
    separations: NDArray[np.float64]


class Groups(NamedTuple):
    """For each row, its group's number from 1 and its size. A lone row has 0 and 1."""

    ids: NDArray[np.int64]
    sizes: NDArray[np.int64]


def _rows(values: Coordinates, name: str) -> NDArray[np.float64]:
    array = degrees(values, name)
    if array.ndim > 1:
        raise _native.Error(f"{name}: has the shape {array.shape}, and must have one dimension")
    return array.reshape(-1)


@overload
def match(
    ra1: Coordinates,
    dec1: Coordinates,
    ra2: Coordinates,
    dec2: Coordinates,
    radius: Angle,
    find: Find = ...,
    *,
    knobs: Knobs = ...,
    tuned: File | None = ...,
) -> Matches: ...
@overload
def match(
    coords1: SkyCoord,
    coords2: SkyCoord,
    /,
    radius: Angle,
    find: Find = ...,
    *,
    knobs: Knobs = ...,
    tuned: File | None = ...,
) -> Matches: ...
@takes_skycoords(2)
def match(
    ra1: Coordinates,
    dec1: Coordinates,
    ra2: Coordinates,
    dec2: Coordinates,
    radius: Angle,
    find: Find = "best",
    *,
    knobs: Knobs = None,
    tuned: File | None = None,
) -> Matches:
    """The pairs of positions that lie within `radius`: rows of 1, rows of 2, and arcseconds.

    Positions are degrees and the radius is arcseconds, unless they have units. A SkyCoord may
    stand for either pair of arrays: ``match(coords1, coords2, 1 * u.arcsec)``.

    `find` keeps "all" pairs; the nearest partner of each row of 1 ("best1") or of 2 ("best2");
    the pairs that are both ("mutual"); or one-to-one pairs, closest first ("best").
    A masked or invalid position matches nothing, and is counted in a warning.
    """
    first = _rows(ra1, "ra1"), _rows(dec1, "dec1")
    second = _rows(ra2, "ra2"), _rows(dec2, "dec2")
    with Calling(knobs, tuned) as call:
        return Matches(*_native.match(call, *first, *second, angle_text(radius), find))


@overload
def group(
    ra: Coordinates,
    dec: Coordinates,
    radius: Angle,
    *,
    knobs: Knobs = ...,
    tuned: File | None = ...,
) -> Groups: ...
@overload
def group(
    coords: SkyCoord, /, radius: Angle, *, knobs: Knobs = ..., tuned: File | None = ...
) -> Groups: ...
@takes_skycoords(1)
def group(
    ra: Coordinates,
    dec: Coordinates,
    radius: Angle,
    *,
    knobs: Knobs = None,
    tuned: File | None = None,
) -> Groups:
    """Friends of friends: rows are of one group if a chain of steps within `radius` links them.

    Returns each row's group, numbered from 1 in the order of first rows, and its size. A lone row
    has 0 and 1. Positions and the radius are as for `match`.
    """
    with Calling(knobs, tuned) as call:
        return Groups(*_native.group(call, _rows(ra, "ra"), _rows(dec, "dec"), angle_text(radius)))


@overload
def healpix_index(
    ra: Coordinates,
    dec: Coordinates,
    *,
    order: int | None = ...,
    nside: int | None = ...,
    nest: bool = ...,
    knobs: Knobs = ...,
) -> NDArray[np.int64]: ...
@overload
def healpix_index(
    coords: SkyCoord,
    /,
    *,
    order: int | None = ...,
    nside: int | None = ...,
    nest: bool = ...,
    knobs: Knobs = ...,
) -> NDArray[np.int64]: ...
@takes_skycoords(1)
def healpix_index(
    ra: Coordinates,
    dec: Coordinates,
    *,
    order: int | None = None,
    nside: int | None = None,
    nest: bool = True,
    knobs: Knobs = None,
) -> NDArray[np.int64]:
    """The HEALPix pixel of each position, or -1 where that is masked or invalid.

    Give `order`, or `nside`, which is ``2**order``. Unlike healpy's, the default scheme is NESTED.
    The arrays may have any shapes that broadcast. A SkyCoord is indexed in its own frame.
    """
    lon, lat = degrees(ra, "ra"), degrees(dec, "dec")
    if lon.shape != lat.shape:
        lon, lat = np.broadcast_arrays(lon, lat)
    # No workload is tuned on indexing alone.
    with Calling(knobs, "none") as call:
        pixels = _native.healpix_index(
            call, lon.ravel(), lat.ravel(), order_of(order, nside), not nest
        )
    return pixels.reshape(lon.shape)[()]
