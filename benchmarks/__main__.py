"""Print the table of benchmarks: ``python -m benchmarks [PART ...]``.

It reads the reference cases and data in ``../shared``. The variable BAYESTRAITS names that program.
"""

import argparse
import os
import tempfile
from pathlib import Path

# As in the command line: idle threads of the linear algebra library would count as CPU time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks import features, sampling
from benchmarks.harness import HEADER, SHARED

PARTS = (
    *(sampling.headline, sampling.sampling, sampling.evidence),
    *(features.fixed, features.start, features.reading, features.models),
    *(features.reconstruction, features.default),
)

parts = {part.__name__: part for part in PARTS}
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
chosen = parser.parse_args().parts or list(parts)
if unknown := set(chosen) - parts.keys():
    parser.error(f"unknown part {unknown.pop()}")
if not SHARED.is_dir():
    parser.error(f"{SHARED} is not there")
os.environ.setdefault("URSPRACHE_DATA", str(SHARED / "data"))
print(HEADER)
for name in chosen:
    with tempfile.TemporaryDirectory() as folder:
        for row in parts[name](Path(folder)):
            print(row, flush=True)
