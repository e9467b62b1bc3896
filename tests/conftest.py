import os
from pathlib import Path

# Test processes already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Journals and texts' vectors go to the user's cache directory. Only downloaded models may stay there."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    os.environ.setdefault("HF_HOME", str(Path(cache) / "huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def text_model(_private_cache):
    """The default sentence model, which is downloaded once."""
    from nodewise.errors import InputError
    from nodewise.text.model import TextModel

    try:
        return TextModel.of(True)
    except InputError as error:
        pytest.skip(str(error))
