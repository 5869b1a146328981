import subprocess

import healpy
import numpy as np
import pytest
from running import BIN


def our_cells(pixelizer, order, ra, dec):
    points = np.column_stack([ra, dec]).astype(float).tobytes()
    command = [BIN / "print_cells", pixelizer, str(order)]
    return np.frombuffer(subprocess.check_output(command, input=points), dtype=np.int64)


@pytest.mark.parametrize("pixelizer", ["scalar", "simd"])
def test_cells_equal_healpys_at_every_order(pixelizer):
    random = np.random.default_rng(1)
    ra = random.uniform(0, 360, 30000)
    dec = np.degrees(np.arcsin(random.uniform(-1, 1, ra.size)))
    dec[:3000] = np.copysign(90 - 10 ** random.uniform(-6, 0, 3000), dec[:3000])
    for order in range(30):
        expected = healpy.ang2pix(2**order, ra, dec, nest=True, lonlat=True)
        assert np.array_equal(our_cells(pixelizer, order, ra, dec), expected), order


@pytest.mark.parametrize("pixelizer", ["scalar", "simd"])
def test_the_centre_of_every_cell_is_in_it(pixelizer):
    cells = np.arange(12 * 4**5)
    ra, dec = healpy.pix2ang(2**5, cells, nest=True, lonlat=True)
    assert np.array_equal(our_cells(pixelizer, 5, ra, dec), cells)
