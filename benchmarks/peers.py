"""The other programs. Each function returns ``None`` if its program is not installed."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Cost, run
from ursprache.core.arrays import Floats
from ursprache.sampling.diagnostics import bulk_ess

MOST_RATES = 25
"""BayesTraits refuses more free rates."""
_BEAST = "-threads 0 -beagle_CPU -beagle_double -beagle_threading_off -beagle_scaling none -tests 0 -seed 1"


def least_ess(draws: Floats) -> float:
    """Return the smallest bulk ESS among the quantities that vary. The axes are (chains, draws, quantities)."""
    return float(bulk_ess(draws[..., np.ptp(draws, axis=(0, 1)) > 0]).min())


def bayestraits(folder: Path, model: int, lines: Sequence[str]) -> Cost | None:
    """Run MCMC on ``trees.nex`` and ``data.txt``. Model 1 is MultiState, 2 independent, and 3 dependent."""
    if not (program := os.environ.get("BAYESTRAITS")):
        return None
    return run([program, "trees.nex", "data.txt"], folder, "\n".join([str(model), "2", *lines, "Run", ""]))


def bayestraits_speed(folder: Path, lines: Sequence[str], seconds: float) -> float | None:
    """Return its ESS per CPU second in a run of about so many seconds, a twentieth of which is burn-in."""
    short, longer = (bayestraits(folder, 1, [*lines, "BurnIn 0", f"Iterations {n}"]) for n in (10, 3010))
    if short is None or longer is None:
        return None
    count = int(seconds * 3000 / max(longer.seconds - short.seconds, 0.01))
    schedule = ["Seed 1", f"BurnIn {count // 20}", f"Iterations {count}", f"Sample {max(count // 20_000, 1)}"]
    cost = bayestraits(folder, 1, [*lines, *schedule])
    log = (folder / "data.txt.Log.txt").read_text().splitlines()
    start = next(number for number, line in enumerate(log) if line.startswith("Iteration\tLh"))
    draws = pd.read_csv(folder / "data.txt.Log.txt", sep="\t", skiprows=start).filter(regex="^q")
    return least_ess(draws.to_numpy()[None]) / cost.seconds


def bayestraits_evidence(folder: Path, model: int, lines: Sequence[str]) -> tuple[float, float] | None:
    """Return the log marginal likelihood by stepping stones, and the CPU seconds."""
    cost = bayestraits(folder, model, lines)
    return cost and (float((folder / "data.txt.Stones.txt").read_text().split()[-1]), cost.seconds)


def beast_speed(folder: Path, xml: Path) -> float | None:
    """Return its ESS per CPU second on a prepared run, a twentieth of which is burn-in."""
    if not (program := shutil.which("beast-mcmc")):
        return None
    cost = run([program, *_BEAST.split(), shutil.copy(xml, folder)], folder)
    draws = pd.read_csv(folder / "beast.log", sep="\t", comment="#").filter(regex="^q").to_numpy()
    return least_ess(draws[None, len(draws) // 20 :]) / cost.seconds


def phytools(folder: Path, rates: Floats, call: str, repeats: int) -> float | None:
    """Return the CPU seconds of one R call on ``tree``, the tips' states ``x`` and the fixed matrix ``Q``."""
    if not (program := shutil.which("Rscript")):
        return None
    np.savetxt(folder / "Q.txt", rates - np.diag(rates.sum(axis=1)))
    script = f"""
        if (!suppressMessages(require(phytools))) quit()
        tree <- read.nexus("trees.nex")
        table <- read.table("data.txt", colClasses = "character")
        x <- setNames(table[[2]], table[[1]])
        Q <- as.matrix(read.table("Q.txt"))
        dimnames(Q) <- rep(list(sort(unique(x))), 2)
        cat(sum(system.time(for (i in 1:{repeats}) {call})[1:2]) / {repeats})
    """
    (folder / "peer.R").write_text(script)
    output = run([program, "peer.R"], folder).output.split()
    return float(output[-1]) if output else None
