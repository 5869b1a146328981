from typing import final

import numpy as np
from numpy.typing import NDArray

type _Doubles = NDArray[np.float64]
type _Integers = NDArray[np.int64]
# Capsules of Arrow C streams, by the names that stand for them among the inputs.
type _Streams = dict[str, object]
type _Options = dict[str, str]

version: str

class Error(ValueError): ...

@final
class Call:
    def __init__(self, sets: list[str], tuned: str, /) -> None: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def summaries(self) -> list[str]: ...
    @property
    def explanation(self) -> str: ...

@final
class Picture:
    @property
    def bins(self) -> _Doubles: ...
    @property
    def rgb(self) -> NDArray[np.uint8]: ...
    def png(self, call: Call, /) -> bytes: ...

@final
class Renderer:
    def __init__(
        self, call: Call, names: list[str], streams: _Streams, options: _Options, /
    ) -> None: ...
    @property
    def caption(self) -> str: ...
    def draw(self, call: Call, view: _Options, /) -> Picture: ...

def end_idle_threads() -> None: ...
def degrees_per(unit: str, /) -> float: ...
def match(
    call: Call, ra1: _Doubles, dec1: _Doubles, ra2: _Doubles, dec2: _Doubles, radius: str, find: str
) -> tuple[_Integers, _Integers, _Doubles]: ...
def group(call: Call, ra: _Doubles, dec: _Doubles, radius: str) -> tuple[_Integers, _Integers]: ...
def healpix_index(
    call: Call, ra: _Doubles, dec: _Doubles, order: int, is_ring: bool
) -> _Integers: ...
def run_job(
    call: Call, job: str, names: list[str], streams: _Streams, options: _Options, /
) -> object: ...
def load_table(call: Call, names: list[str], streams: _Streams, /) -> object: ...
def write_table(
    call: Call,
    names: list[str],
    streams: _Streams,
    options: _Options,
    path: str,
    overwrite: bool,
    /,
) -> None: ...
