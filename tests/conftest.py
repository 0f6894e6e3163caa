import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Models are an extra, and so are their tests.
collect_ignore = [] if find_spec("torch") else ["learn", "cli/test_train.py"]

# A shell starts background jobs with Ctrl-C ignored, and the tests that send it need it heard.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and independent answers."""
    if not os.environ.get("GRAPHALIKE_DATA"):
        pytest.skip("GRAPHALIKE_DATA does not name the folder of real data")
    return Path(os.environ["GRAPHALIKE_DATA"])
