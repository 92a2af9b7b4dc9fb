import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # Off screen, Qt finds none of Windows' fonts by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%SystemRoot%\Fonts"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data that is not part of the repository."""
    folder = os.environ.get("GAPFILL_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GAPFILL_DATA does not name the data folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """Tests neither read nor write the user's cache, preferences and unpacked projects."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAPFILL_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GAPFILL_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_real_servers():
    """A test that forgets its own server fails, and reaches neither UniProt nor NCBI."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gapfill_gui.homologs.swissprot.URL", "unserved:")
        patch.setattr("gapfill_gui.homologs.ncbi.NCBI", None)
        yield


@pytest.fixture(autouse=True)
def _exact_arithmetic():
    """Fitting scripts flush denormals to zero, after which scipy's KDTree recurses without end."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
