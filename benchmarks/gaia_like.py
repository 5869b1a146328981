"""Usage: gaia_like.py ROWS OUT.arrow

Writes a seeded table of 150 columns with the mix of gaia_source: long ids, text, floats of both
widths, short integers and booleans, many of them mostly null.
"""

import sys

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]

BATCH_ROWS = 4096


def make_batch(random: np.random.Generator, rows: int) -> pa.RecordBatch:
    ids = random.integers(2**32, 2**62, rows)
    libraries = random.choice(["MARCS", "PHOENIX", "OB", "A"], rows)
    columns = {
        "source_id": pa.array(ids),
        "designation": pa.array([f"Gaia DR3 {number}" for number in ids]),
        "ra": pa.array(random.uniform(0, 360, rows)),
        "dec": pa.array(random.uniform(-90, 90, rows)),
        "variable_flag": pa.array(random.choice(["NOT_AVAILABLE", "VARIABLE"], rows)),
        "library": pa.array(libraries, mask=random.random(rows) < 0.7),
    }
    for kind, count in [("float32", 96), ("float64", 14), ("int16", 22), ("bool", 12)]:
        for number in range(count):
            values = random.random(rows) < 0.5 if kind == "bool" else random.normal(0, 30, rows)
            null_share = [0, 0.02, 0.2, 0.7, 0.98][number % 5]
            is_null = random.random(rows) < null_share
            columns[f"{kind}_{number}"] = pa.array(values.astype(kind), mask=is_null)
    return pa.record_batch(columns)


def main() -> None:
    rows, random = int(sys.argv[1]), np.random.default_rng(1)
    with pa.ipc.new_file(sys.argv[2], make_batch(random, 1).schema) as writer:
        for start in range(0, rows, BATCH_ROWS):
            writer.write_batch(make_batch(random, min(BATCH_ROWS, rows - start)))


if __name__ == "__main__":
    main()
