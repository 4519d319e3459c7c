"""The cache of compiled code rests on Numba's private names. These tests fail if those change."""

import os
import subprocess
import sys
from pathlib import Path

CALLER = """
from ursprache.core.jit import jit
from ursprache.callee import number

@jit
def twice():
    return 2 * number()
"""
SCRIPT = """
import ursprache
ursprache.__path__.append("more")
from ursprache.caller import twice
print(twice(), sum(twice.stats.cache_hits.values()))
"""


def call(number, **environment):
    """Return the caller's answer and its hits in the cache, when a callee in another file returns ``number``."""
    Path("more").mkdir(exist_ok=True)
    Path("more/caller.py").write_text(CALLER)
    Path("more/callee.py").write_text(
        f"from ursprache.core.jit import inline\n@inline\ndef number(): return {number}"
    )
    command, environment = [sys.executable, "-B", "-c", SCRIPT], os.environ | environment
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    return done.stdout.split(), done.stderr


def test_code_is_kept_until_a_callee_changes():
    assert call(1)[0] == ["2", "0"]
    assert call(1) == (["2", "1"], "")
    assert call(5)[0] == ["10", "0"]


def test_it_runs_where_no_cache_can_be_written():
    # A file in the place of each folder stops even an administrator from writing there.
    Path("more").mkdir()
    Path("more/__pycache__").touch()
    blocked = str(Path("more/__pycache__/cache").resolve())
    answer, message = call(3, NUMBA_CACHE_DIR=blocked, XDG_CACHE_HOME=blocked, HOME=blocked)
    assert answer == ["6", "0"]
    assert "set NUMBA_CACHE_DIR" in message
