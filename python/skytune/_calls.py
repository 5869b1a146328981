"""A call into C++: its options and knobs go in as text, and its messages come out."""

import logging
import operator
import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

import numpy as np

from skytune import _native

type File = str | os.PathLike[str]
type Knobs = Mapping[str, str | int] | None
# Arcseconds, text such as "200mas", or an astropy Quantity.
type Angle = float | str | np.ndarray[Any, Any]

LOGGER = logging.getLogger("skytune")
_PACKAGE = str(Path(__file__).parent) + os.sep

# A forked child has none of OpenMP's idle threads, and would wait for them for ever.
os.register_at_fork(before=_native.end_idle_threads)


class SkytuneWarning(UserWarning):
    """Something in the input was left out or ignored."""


def _in_python_words(message: str) -> str:
    """With `min_radius` for --min-radius."""
    return re.sub(
        r"(?<![^\s(])(?:skytune convert )?--([a-z][a-z\d-]*)",
        lambda flag: f"`{flag[1].replace('-', '_')}`",
        message,
    )


def file_name(file: File) -> str:
    # Path would drop the slashes that a name after "#" may need.
    return os.path.expanduser(file)  # noqa: PTH111


class Calling:
    """Gives a native Call, and afterwards passes on what it said."""

    def __init__(self, knobs: Knobs = None, tuned: File | None = None) -> None:
        sets = [f"{name}={value}" for name, value in (knobs or {}).items()]
        self._call = _native.Call(sets, "" if tuned is None else file_name(tuned))

    def __enter__(self) -> _native.Call:
        return self._call

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if isinstance(error, _native.Error):
            error.args = (_in_python_words(str(error)),)
        if LOGGER.isEnabledFor(logging.DEBUG) and self._call.explanation:
            LOGGER.debug(self._call.explanation)
        for message in self._call.warnings:
            warnings.warn(_in_python_words(message), SkytuneWarning, skip_file_prefixes=(_PACKAGE,))
        for message in self._call.summaries:
            LOGGER.info(_in_python_words(message))


def option_text(value: Any) -> str:
    """As it would be typed on the command line."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else ""
    if hasattr(value, "jyear"):
        return f"{float(value.jyear)}"
    if getattr(value, "unit", None) is not None:
        return f"{one_number(value.to_value('arcsec'))}arcsec"
    if isinstance(value, list | tuple) or np.ndim(value) > 0:
        return ",".join(map(option_text, value))
    return str(value)


def one_number(value: Any) -> float:
    if np.ndim(value) > 0:
        raise _native.Error(f"one angle is needed, and {np.size(value)} were given")
    return float(value)


def angle_text(angle: Angle) -> str:
    if isinstance(angle, str) or getattr(angle, "unit", None) is not None:
        return option_text(angle)
    return f"{one_number(angle)}"


def options_of(**given: Any) -> dict[str, str]:
    """Leaves out those that are None."""
    return {
        name.replace("_", "-"): option_text(value)
        for name, value in given.items()
        if value is not None
    }


def order_of(order: int | None, nside: int | None) -> int:
    if order is not None and nside is None:
        return operator.index(order)
    if nside is None or order is not None:
        raise TypeError("give either order or nside")
    nside = operator.index(nside)
    if nside < 1 or nside.bit_count() != 1:
        raise _native.Error(f"nside: {nside} is not a power of 2")
    return nside.bit_length() - 1
