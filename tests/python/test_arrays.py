"""match, group and healpix_index, against astropy, healpy and brute force."""

import astropy.units as u
import healpy as hp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skytune
from astropy.coordinates import FK4, SkyCoord, search_around_sky
from astropy.table import Column, MaskedColumn
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components


def sky(ra, dec):
    return SkyCoord(ra, dec, unit="deg")


def all_separations(ra1, dec1, ra2, dec2):
    return sky(ra1, dec1)[:, None].separation(sky(ra2, dec2)[None, :]).arcsec


def pairs(matches):
    return list(zip(matches[0].tolist(), matches[1].tolist(), strict=True))


def brute_force(separations, radius, find):
    near = [(int(i), int(j)) for i, j in np.argwhere(separations <= radius)]
    best1 = [(i, j) for i, j in near if j == separations[i].argmin()]
    best2 = [(i, j) for i, j in near if i == separations[:, j].argmin()]
    best = []
    for i, j in sorted(near, key=separations.__getitem__):
        if all(i != other1 and j != other2 for other1, other2 in best):
            best.append((i, j))
    mutual = set(best1) & set(best2)
    return sorted(
        {"all": near, "best1": best1, "best2": best2, "mutual": mutual, "best": best}[find]
    )


@pytest.mark.parametrize("find", ["best", "best1", "best2", "mutual", "all"])
def test_each_mode_is_brute_force(field, find):
    separations = all_separations(*field)
    rows1, rows2, arcsec = found = skytune.match(*field, 20, find=find)
    assert len(rows1) > 100
    assert pairs(found) == brute_force(separations, 20, find)
    assert_allclose(arcsec, separations[rows1, rows2], atol=1e-8)
    assert (type(rows1[0]), type(rows2[0]), type(arcsec[0])) == (np.int64, np.int64, np.float64)


KINDS = {
    "big-endian": lambda a: a.astype(">f8"),
    "big-endian float32": lambda a: a.astype(">f4"),
    "float32": lambda a: a.astype(np.float32),
    "strided": lambda a: np.repeat(a, 3)[::3],
    "backwards": lambda a: a[::-1].copy()[::-1],
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), offset=1),
    "list": list,
    "masked": np.ma.MaskedArray,
    "quantity": lambda a: (a * u.deg).to(u.rad),
    "float32 quantity": lambda a: a.astype(np.float32) * u.deg,
    "column": lambda a: Column(a / 15, unit="hourangle"),
    "column in an unknown unit": lambda a: Column(a, unit="DEGREES"),
    "pyarrow": pa.array,
    "pyarrow chunks": lambda a: pa.chunked_array([a[:7], a[7:]]),
    "pyarrow slice": lambda a: pa.array(np.r_[9.0, a])[1:],
    "polars": pl.Series,
    "pandas": pd.Series,
    "big-endian pandas": lambda a: pd.Series(a.astype(">f8")),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_array_gives_the_same_pairs(field, kind):
    found, expected = skytune.match(*map(KINDS[kind], field), 20), skytune.match(*field, 20)
    assert pairs(found) == pairs(expected)
    assert_allclose(found.separations, expected.separations, atol=1e-8)


@pytest.mark.parametrize(
    "hide",
    [
        np.ma.MaskedArray,
        lambda a, mask: MaskedColumn(a.astype(">f4"), mask=mask, unit="deg"),
        lambda a, mask: Masked(a * u.deg, mask=mask),
        lambda a, mask: pa.array(a, mask=mask),
        lambda a, mask: pd.Series(a, dtype="Float64").mask(mask),
        lambda a, mask: np.where(mask, np.nan, a),
    ],
)
def test_masked_rows_match_nothing(field, hide):
    mask = np.arange(300) % 3 == 0
    separations = all_separations(*field)
    separations[mask] = np.inf
    with pytest.warns(skytune.SkytuneWarning, match="100 of 300 rows without a valid") as caught:
        found = skytune.match(hide(field[0], mask), *field[1:], 20)
    assert pairs(found) == brute_force(separations, 20, "best")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "radius", [30.0, np.float32(30), "0.5arcmin", 0.5 * u.arcmin, 30e3 * u.mas]
)
def test_a_radius_may_have_a_unit(field, radius):
    found = skytune.match(*field, radius, "all")
    assert pairs(found) == brute_force(all_separations(*field), 30, "all")


@pytest.mark.parametrize(
    ("frame1", "frame2"),
    [
        ("icrs", "icrs"),
        ("galactic", "galactic"),
        ("icrs", "galactic"),
        (FK4(), FK4(equinox="B1900")),
    ],
)
def test_skycoords_of_any_frames(field, frame1, frame2):
    first, second = sky(*field[:2]), sky(*field[2:])
    rows1, rows2, separations, _ = search_around_sky(first, second, 20 * u.arcsec)
    found = skytune.match(first.transform_to(frame1), second.transform_to(frame2), 20, "all")
    assert pairs(found) == sorted(pairs((rows1, rows2)))
    assert_allclose(np.sort(found.separations), np.sort(separations.arcsec), atol=1e-4)


def test_a_skycoord_beside_bare_icrs_arrays(field):
    expected = pairs(skytune.match(*field, 20))
    cartesian = SkyCoord(sky(*field[2:]).galactic.cartesian * 3 * u.pc, frame="galactic")
    assert pairs(skytune.match(*field[:2], cartesian, radius=20)) == expected
    assert pairs(skytune.match(sky(*field[:2]).galactic.frame, *field[2:], 20)) == expected


def test_one_position_and_none(field):
    assert pairs(skytune.match(sky(field[2][5], field[3][5]), *field[2:], 0.001)) == [(0, 5)]
    assert [len(each) for each in skytune.match([], [], *field[2:], 1)] == [0, 0, 0]
    assert [len(each) for each in skytune.group([], [], 1)] == [0, 0]
    assert len(skytune.healpix_index([], [], order=3)) == 0


def test_groups_are_connected_components(field):
    ra, dec = field[:2]
    _, labels = connected_components(all_separations(ra, dec, ra, dec) <= 15)
    sizes = np.bincount(labels)
    numbers = np.cumsum(sizes > 1) * (sizes > 1)
    assert {1, 2, 3} <= set(sizes)
    for found in skytune.group(ra, dec, 15), skytune.group(sky(ra, dec).galactic, 15 * u.arcsec):
        assert_array_equal(found.ids, numbers[labels])
        assert_array_equal(found.sizes, sizes[labels])


@pytest.mark.parametrize("nest", [True, False])
@pytest.mark.parametrize("order", [0, 7, 20])
def test_pixels_are_healpys(stars, order, nest):
    ra, dec = stars["ra"], stars["dec"]
    expected = hp.ang2pix(2**order, ra, dec, nest=nest, lonlat=True)
    assert_array_equal(skytune.healpix_index(ra, dec, order=order, nest=nest), expected)
    galactic = SkyCoord(ra - 360, dec, unit="deg", frame="galactic")
    assert_array_equal(skytune.healpix_index(galactic, nside=2**order, nest=nest), expected)


def test_pixels_keep_their_shape_and_mark_invalid_positions():
    ra, dec = np.array([[10], [-20]]), np.array([5, 91, -60])
    with pytest.warns(skytune.SkytuneWarning, match="2 of 6 rows"):
        pixels = skytune.healpix_index(ra, dec, nside=16)
    assert_array_equal(pixels[:, 1], -1)
    assert_array_equal(pixels[:, ::2], hp.ang2pix(16, ra, dec[::2], nest=True, lonlat=True))
    one = skytune.healpix_index(10, 5, nside=16)
    assert np.isscalar(one)
    assert one == pixels[0, 0]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: skytune.match([1, 2], [1], [1], [1], 1), skytune.Error, "2 longitudes but 1 lat"),
        (lambda: skytune.match([[1]], [[1]], [1], [1], 1), skytune.Error, "ra1: has the shape"),
        (lambda: skytune.match(["a"], [1], [1], [1], 1), TypeError, "ra1: holds"),
        (lambda: skytune.match([1], [1], [1], [1], -1), skytune.Error, "radius: .* negative"),
        (lambda: skytune.match([1], [1], [1], [1], np.nan), skytune.Error, "not a number"),
        (lambda: skytune.match([1], [1], [1], [1], [1, 2]), skytune.Error, "one angle"),
        (lambda: skytune.match([1], [1], [1], [1], 1, "bset"), skytune.Error, "'best'"),
        (lambda: skytune.match([1] * u.m, [1], [1], [1], 1), u.UnitConversionError, "length"),
        (lambda: skytune.group([1], [1], 1, knobs={"indx": "hash"}), skytune.Error, "'index'"),
        (lambda: skytune.healpix_index(1, 1, nside=12), skytune.Error, "power of 2"),
        (lambda: skytune.healpix_index(1, 1, order=30), skytune.Error, "0 to 29"),
        (lambda: skytune.healpix_index(1, 1), TypeError, "order or nside"),
    ],
)
def test_bad_input_is_an_ordinary_exception(call, error, words):
    with pytest.raises(error, match=words):
        call()
