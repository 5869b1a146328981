"""Density pictures of rows that are read once."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from skytune import _native
from skytune._calls import Angle, Calling, File, Knobs, angle_text, file_name, options_of
from skytune._positions import SkyCoord, angles_of, degrees, in_frame, is_skycoord
from skytune._sources import Sources, inputs_of

# By the first word of the horizontal caption.
_FRAMES = {"Right": "icrs", "Galactic": "galactic", "Ecliptic": "barycentricmeanecliptic"}


class Picture:
    """One view. A notebook shows it; its arrays run along the rows from the top."""

    def __init__(self, drawn: _native.Picture) -> None:
        self._drawn = drawn

    @property
    def rgb(self) -> NDArray[np.uint8]:
        """The whole picture, with its labels."""
        return self._drawn.rgb

    @property
    def counts(self) -> NDArray[np.float64]:
        """The rows in each pixel of the part that shows data."""
        return self._drawn.bins[..., 0]

    @property
    def sums(self) -> NDArray[np.float64]:
        """Of the weights in each of those pixels."""
        return self._drawn.bins[..., 1]

    def png(self) -> bytes:
        with Calling() as call:
            return self._drawn.png(call)

    def save(self, file: File, *, overwrite: bool = False) -> None:
        path = Path(file_name(file))
        if path.suffix.lower() != ".png":
            raise _native.Error(f"{path}: pictures are PNG, so the name must end in .png")
        content = self.png()
        with path.open("wb" if overwrite else "xb") as output:
            output.write(content)

    def _repr_png_(self) -> bytes:
        return self.png()


class Renderer:
    """Reads rows once into a compact cache, and then draws any view, as ``skytune plot`` does.

    It draws the sky, or with `x` and `y` a plane of those columns, or a HEALPix map. A bin shows
    the rows, or the sum or mean of their `weight`. Other options of the command hold for all views.
    """

    def __init__(
        self,
        source: Sources,
        *,
        weight: str | None = None,
        combine: Literal["sum", "mean"] = "sum",
        x: str | None = None,
        y: str | None = None,
        coordsys: Literal["equatorial", "icrs", "galactic", "ecliptic"] | None = None,
        where: str | None = None,
        knobs: Knobs = None,
        tuned: File | None = None,
        **options: Any,
    ) -> None:
        options.update(weight=weight, combine=combine, x=x, y=y, coordsys=coordsys, where=where)
        self._is_sky = x is None
        with Calling(knobs, tuned) as call:
            self._cache = _native.Renderer(call, *inputs_of(source), options_of(**options))

    def _centre(self, centre: Any) -> list[float]:
        if is_skycoord(centre):
            frame = _FRAMES.get(self._cache.caption.split()[0]) if self._is_sky else None
            if frame is None:
                raise _native.Error("centre: the view has no known frame, so give two numbers")
            centre = angles_of(in_frame(centre, frame))
        return [degrees(each, "centre").item() if self._is_sky else each for each in centre]

    def draw(
        self,
        centre: tuple[Any, Any] | SkyCoord | None = None,
        *,
        radius: Angle | None = None,
        zoom: float | None = None,
        rotation: float | None = None,
        projection: Literal["aitoff", "orthographic"] | None = None,
        x_range: tuple[float, float] | None = None,
        y_range: tuple[float, float] | None = None,
        size: tuple[int, int] | None = None,
        bin: int | None = None,
        scale: Literal["auto", "linear", "log"] | None = None,
        limits: tuple[float, float] | None = None,
        colours: Literal["inferno", "viridis", "grey"] | None = None,
        title: str | None = None,
        bare: bool | None = None,
    ) -> Picture:
        """By default the view fits the rows, in 1200 by 720 pixels and bins of one pixel.

        On the sky `centre` is a SkyCoord, or degrees in the system that is shown, and a bare
        `radius` is arcseconds. `rotation` is degrees anticlockwise.
        """
        view = options_of(
            centre=None if centre is None else self._centre(centre),
            radius=None if radius is None else angle_text(radius),
            zoom=zoom,
            rotation=None if rotation is None else degrees(rotation, "rotation").item(),
            projection=projection,
            x_range=x_range,
            y_range=y_range,
            size=None if size is None else "x".join(map(str, size)),
            bin=bin,
            scale=scale,
            limits=limits,
            colours=colours,
            title=title,
            bare=bare,
        )
        with Calling() as call:
            return Picture(self._cache.draw(call, view))
