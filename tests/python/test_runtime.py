"""Memory, threads, signals, tuned defaults, types and the manual."""

import gc
import logging
import os
import re
import signal
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import astropy.units as u
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import running
import skytune
from astropy.coordinates import SkyCoord
from astropy.table import Column, Table
from numpy.testing import assert_array_equal
from skytune import _native


def address(array):
    return array.__array_interface__["data"][0]


def python(code):
    environment = os.environ | {"PYTHONPATH": str(running.ROOT / "build" / "python")}
    return running.run([sys.executable, "-c", code], env=environment).stdout


@pytest.mark.parametrize(
    "wrap",
    [np.asarray, np.ma.MaskedArray, lambda a: a << u.deg, lambda a: Column(a, unit="deg", copy=False), pa.array, pl.Series, lambda a: pd.Series(a, copy=False)],
)  # fmt: skip
def test_native_positions_reach_the_kernel_uncopied(stars, wrap, monkeypatch):
    passed = []
    monkeypatch.setattr(_native, "match", lambda call, *given: passed.extend(given) or (0, 0, 0))
    ra, dec = stars["ra"], stars["dec"]
    coords = SkyCoord(ra, dec, unit="deg")
    skytune.match(wrap(ra), wrap(dec), coords, 1)
    assert [address(each) for each in passed[:4]] == [
        address(each) for each in (ra, dec, coords.data.lon, coords.data.lat)
    ]


def test_the_kernels_refuse_what_they_would_have_to_copy(stars):
    for ra in stars["ra"][::2], stars["ra"][:20_000].astype(np.float32):
        with pytest.raises(TypeError):
            _native.group(_native.Call([], "none"), ra, stars["dec"][:20_000], "1")


def test_arrays_come_back_uncopied(stars):
    """NumPy and Python allocate through tracemalloc, and our C++ does not."""
    ra, dec = stars["ra"], stars["dec"]
    tracemalloc.start()
    results = [*skytune.match(ra, dec, ra, dec, 1), *skytune.group(ra, dec, 1)]
    results.append(skytune.healpix_index(ra, dec, order=5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < ra.nbytes / 4
    assert all(len(each) == len(ra) and each.flags.writeable for each in results)


@pytest.mark.parametrize(
    "wrap",
    [dict, lambda t: Table(t, copy=False), pa.table, pl.DataFrame, lambda t: pd.DataFrame(t, copy=False)],
)  # fmt: skip
def test_a_table_goes_through_cpp_and_back_at_one_address(stars, wrap):
    table = skytune.Table(wrap(stars))
    for name, cells in stars.items():
        assert address(table[name]) == address(cells)


def test_a_result_is_shared_and_outlives_its_table(stars):
    table = skytune.read(stars, where="id >= 10")
    ids = table["id"]
    assert address(ids) == pa.table(table)["id"].chunk(0).buffers()[1].address
    assert address(ids) == address(pl.DataFrame(table)["id"].to_numpy())
    assert address(ids) == address(table.to_astropy(copy=False)["id"].data)
    assert not ids.flags.writeable
    del table
    gc.collect()
    skytune.read(stars, where="id < 39990")
    assert_array_equal(ids, np.arange(10, 40_000))


@contextmanager
def meanwhile(action):
    """Runs `action` on another thread, which cannot start until this one gives up the GIL."""
    go = threading.Lock()
    go.acquire()
    thread = threading.Thread(target=lambda: go.acquire() and action())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread.start()
    go.release()
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def interrupt_in_cpp(monkeypatch, name):
    """Ctrl-C comes from another thread, and so only if the native function releases the GIL.
    Returns the list of the results of calls that ran to their end."""
    native, finished = getattr(_native, name), []

    def interrupted(*arguments):
        with meanwhile(lambda: os.kill(os.getpid(), signal.SIGINT)):
            # Within one bytecode, so that no handler runs between the return and its record.
            finished.extend(map(native, *zip(arguments)))

    monkeypatch.setattr(_native, name, interrupted)
    return finished


@pytest.fixture
def ctrl_c():
    """A job in the background starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("runtime", ["serial", "openmp", "tbb"])
def test_ctrl_c_stops_a_match(stars, monkeypatch, runtime):
    ra, dec = np.tile(stars["ra"], 50), np.tile(stars["dec"], 50) * np.linspace(0, 1, 2_000_000)
    with monkeypatch.context() as patch:
        finished = interrupt_in_cpp(patch, "match")
        with pytest.raises(KeyboardInterrupt):
            skytune.match(ra, dec, dec, dec, "1deg", knobs={"runtime": runtime, "index": "tree"})
    assert finished == []
    assert len(skytune.match(ra[:9], dec[:9], ra[:9], dec[:9], 1).rows1) == 9


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("pipeline", ["sequential", "staged", "fused"])
def test_ctrl_c_stops_a_write_and_leaves_no_file(stars, monkeypatch, pipeline):
    many = pa.concat_tables([pa.table(stars)] * 200)
    finished = interrupt_in_cpp(monkeypatch, "write_table")
    with pytest.raises(KeyboardInterrupt):
        skytune.write(many, "many.csv.gz", knobs={"pipeline": pipeline})
    assert finished == []
    assert list(Path().iterdir()) == []


def test_calls_from_many_threads_keep_apart(stars):
    def count(rows):
        part = {name: cells[:rows] for name, cells in stars.items()}
        pairs = skytune.match_tables(part, part, radius=0.001)
        return len(pairs), skytune.skymap(part, order=4)["count"].sum()

    sizes = range(20_000, 40_000, 1000)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, sizes)) == [(rows, rows) for rows in sizes]


def test_only_numpy_is_imported_and_a_forked_child_works():
    code = """
import multiprocessing, sys
import numpy as np, skytune
def work(_):
    ra = np.linspace(0, 300, 100_000)
    return len(skytune.match(ra, ra / 9, ra, ra / 9, 0.001, knobs={"threads": 2}).rows1)
work(0)
print([name for name in ("astropy", "pandas", "polars", "pyarrow") if name in sys.modules])
skytune.stats({"x": np.ones(5)})["mean"]
print([name for name in ("astropy", "pandas", "polars") if name in sys.modules])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(work, [0]).get(60))
"""
    assert python(code).splitlines() == ["[]", "[]", "[100000]"]


@pytest.mark.usefixtures("no_report", "catalogues")
def test_tuned_defaults_are_the_commands(field, caplog):
    running.write("c.toml", 'workload = "match"\nproblem = {inputs = ["a.fits", "b.fits"], radius = "1"}\nknobs = {index = ["sorted"]}')  # fmt: skip
    running.skytune("tune", "c.toml")
    file = Path(os.environ["XDG_CONFIG_HOME"]) / "skytune" / "tuned.toml"
    file.write_text(file.read_text().replace("[entry.knobs]", '[entry.knobs]\nindex = "hash"'))

    def explained(function, *arguments, **options):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "skytune"):
            function(*arguments, **options)
        return caplog.messages[0]

    command = running.skytune("match", "a.fits", "b.fits", "--radius", 1, "--explain").stderr
    assert re.search("index = hash +tuned for small warm", command)
    assert command.startswith(explained(skytune.match, *field, 1))
    assert command.startswith(
        explained(skytune.match_tables, skytune.read("a.fits"), "b.fits", radius=1)
    )
    assert re.search("index = sorted +built in", explained(skytune.match, *field, 1, tuned="none"))
    assert "index = tree" in explained(skytune.match, *field, 1, knobs={"index": "tree"})
    large = np.linspace(0, 80, 300_000)
    assert "tuned" not in explained(skytune.match, large, large, large, large, 0.001)
    file.write_text("damaged")
    with pytest.warns(skytune.SkytuneWarning, match="Using built-in defaults"):
        skytune.match(*field, 1)


def test_the_stub_names_what_the_extension_has():
    stub = Path(skytune.__file__).with_name("_native.pyi").read_text()
    declared = re.findall(r"^(?:def |class |(?=\w+:))(\w+)", stub, re.MULTILINE)
    assert sorted(declared) == [name for name in dir(_native) if not name.startswith("_")]
    assert running.skytune("--version").stdout == f"skytune {skytune.__version__}\n"


@pytest.mark.usefixtures("no_report")
def test_the_manual_runs():
    running.skytune("generate", "--sky", "galaxy", "--rows", 5000, "-o", "a.fits", "--partner", "b.fits")  # fmt: skip
    running.skytune("sweep", running.write("c.toml", 'command = ["true"]'), "-o", "results")
    names = {}
    for page in "docs/python.md", "README.md":
        examples = re.findall(r"```python\n(.*?)```", (running.ROOT / page).read_text(), re.DOTALL)
        assert examples
        for example in examples:
            exec(example, names)
    assert len(names["rows1"]) == 3500
    manual = (running.ROOT / "docs" / "python.md").read_text()
    assert [name for name in skytune.__all__ if name not in manual] == []
