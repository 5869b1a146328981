"""Crossmatches, groups, sky maps, statistics and pictures of astronomical catalogues.

Positions are degrees and radii arcseconds, unless they carry a unit.

    rows1, rows2, arcsec = skytune.match(ra1, dec1, ra2, dec2, radius=1)
    table = skytune.read("gaia.fits", where="parallax > 10")
"""

from skytune import _native
from skytune._calls import SkytuneWarning
from skytune._jobs import SkyMap, group_table, match_tables, read, skymap, stats, write
from skytune._kernels import Groups, Matches, group, healpix_index, match
from skytune._native import Error
from skytune._renderer import Picture, Renderer
from skytune._sweeps import sweep_results
from skytune._table import Table

__version__: str = _native.version
__all__ = [
    "Error",
    "Groups",
    "Matches",
    "Picture",
    "Renderer",
    "SkyMap",
    "SkytuneWarning",
    "Table",
    "group",
    "group_table",
    "healpix_index",
    "match",
    "match_tables",
    "read",
    "skymap",
    "stats",
    "sweep_results",
    "write",
]
