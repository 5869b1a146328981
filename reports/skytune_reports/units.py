"""Quantities as text, to three figures."""

from collections.abc import Callable


def _scaled(value: float | None, units: list[tuple[float, str]]) -> str:
    if value is None:
        return "-"
    if value == 0:
        return "0"
    size, name = next((unit for unit in units if abs(value) >= 0.9995 * unit[0]), units[-1])
    number = float(value) / size
    return f"{number:.{(abs(number) < 99.95) + (abs(number) < 9.995)}f} {name}".strip()


def duration(seconds: float | None) -> str:
    return _scaled(seconds, [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")])


def size(count: float | None) -> str:
    return _scaled(count, [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")])


def count(number: float | None) -> str:
    return _scaled(number, [(1e9, "G"), (1e6, "M"), (1e3, "k")])


def change(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


METRICS: dict[str, Callable[[float], str]] = {
    "time": duration,
    "instructions": count,
    "peak memory": size,
}
