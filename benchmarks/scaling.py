"""Do the time and the memory of a scan grow no faster than its traits, its trees and its tips?

Run as ``python -m benchmarks.scaling``. Each size is a whole ``ursprache scan`` in a process of its own, on
traits that were simulated on generated trees. The verdict asks that what is added from three to ten times the
base costs at most one and a half times as much per unit as the run at three times did.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.simulation import simulate_states
from ursprache.core.data_options import DataOptions
from ursprache.study.prepare import prepare


class Size(NamedTuple):
    """The size of a scan."""

    traits: int
    trees: int
    tips: int


BASES = {"traits": Size(10, 10, 250), "trees": Size(1, 100, 250), "tips": Size(1, 10, 2500)}
FACTORS = (1, 3, 10)
FAMILY, RATES = 50, np.array([[0, 0.1], [0.15, 0]])
SLACK = 1.5


def simulate_table(size: Size) -> pd.DataFrame:
    """Return binary traits of languages in families of equal size."""
    number, random = np.arange(size.tips), np.random.default_rng(1)
    table = pd.DataFrame({"language": [f"L{k:06}" for k in number]})
    table["family"] = [f"F{k // FAMILY:04}" for k in number]
    study = prepare(DataOptions(data=table.assign(trait=number % 2), num_trees=1), seed=1)
    forest = study.trees.forests[0]
    tips = forest.tips_by_language
    states = [simulate_states(forest, RATES, np.array([0.6, 0.4]), random)[tips] for _ in range(size.traits)]
    return table.join(pd.DataFrame(np.transpose(states)).add_prefix("T"))


def measure(size: Size) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of a scan."""
    with tempfile.TemporaryDirectory() as folder:
        simulate_table(size).to_csv(Path(folder) / "data.csv", index=False)
        options = f"--data data.csv --num-trees {size.trees} --workers 1 --no-report --out run".split()
        with subprocess.Popen(
            [sys.executable, "-m", "ursprache", "scan", *options],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            usage = os.wait4(process.pid, 0)[2]
        statuses = pd.read_csv(Path(folder) / "run" / "scan.csv")["status"]
    if set(statuses) != {"ok"}:
        raise RuntimeError(f"Not every trait converged at {size}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    """Print a table, and return 1 if anything grows too fast."""
    measure(Size(1, 10, 250))  # Compiles whatever is not compiled yet.
    print("| Traits | Trees | Tips | CPU seconds | Peak MB |\n|---:|---:|---:|---:|---:|")
    too_fast = []
    for name, base in BASES.items():
        costs = []
        for factor in FACTORS:
            size = base._replace(**{name: getattr(base, name) * factor})
            costs.append(measure(size))
            print(f"| {' | '.join(f'{round(value):,}' for value in (*size, *costs[-1]))} |", flush=True)
        middle, large = np.array(costs[1:])
        if np.any((large - middle) / (FACTORS[2] - FACTORS[1]) > SLACK * middle / FACTORS[1]):
            too_fast.append(name)
    print(
        f"Faster than linear in: {', '.join(too_fast)}." if too_fast else "No growth is faster than linear."
    )
    return int(bool(too_fast))


if __name__ == "__main__":
    sys.exit(main())
