import os
import shutil
import subprocess
import sys
from pathlib import Path

import graphalike

CALLER = """
from graphalike.callee import inner
from graphalike.jit import kernel

@kernel
def outer():
    return inner()
"""
CALLEE = """
from graphalike.jit import step

@step
def inner():
    return {}
"""


def test_an_edit_to_a_callee_in_another_file_compiles_anew_and_says_so(tmp_path):
    package = tmp_path / "graphalike"
    package.mkdir()
    shutil.copy(Path(graphalike.__file__).with_name("jit.py"), package)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)

    def run(value):
        (package / "callee.py").write_text(CALLEE.format(value))
        program = "from graphalike.caller import outer; print(outer())"
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-B", "-c", program],
            cwd=tmp_path,
            env=settings,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip(), "compiling" in done.stderr

    assert [run(1), run(1), run(2)] == [("1", True), ("1", False), ("2", True)]
