import shutil

import pytest
from hypothesis import HealthCheck, settings
from long_jobs import write_inputs
from running import skytune

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has its own working folder, and never sees the user's tuned defaults."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def no_report(monkeypatch):
    """Saves the second or two that matplotlib takes."""
    monkeypatch.setenv("SKYTUNE_PYTHON", "true")


@pytest.fixture
def catalogues():
    """a.fits and b.fits, with 2,100 pairs within 0.5 arcsec."""
    skytune("generate", "--rows", 3000, "-o", "a.fits", "--partner", "b.fits")
    return "a.fits", "b.fits"


@pytest.fixture(scope="session")
def _crowded_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    write_inputs(folder)
    return folder


@pytest.fixture
def crowded(_crowded_folder):
    """The inputs of long_jobs.py."""
    shutil.copytree(_crowded_folder, ".", dirs_exist_ok=True)
