"""The time and memory of every feature, through the command line and the library."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ursprache
from benchmarks import peers
from benchmarks.cases import real, simulated
from benchmarks.harness import SHARED, Row, command, timed
from ursprache.analysis.messages import messages
from ursprache.formats.trees.writer import newick
from ursprache.phylogeny.distances.neighbour_joining import neighbour_joining

COMMON = {"sharing": "common", "area": False}


def both(title: str, name: str, folder: Path, *given: Any, **options: Any) -> Row:
    """Time a command with its output, and then its function without."""
    output = {} if name in ("ancestor", "compare") else {"out": folder / "out" / name, "overwrite": True}
    output |= {"report": False} if name in ("fit", "correlate", "scan") else {}
    seconds, _ = timed(lambda: getattr(ursprache, name)(*given, **options))
    cost = command(name, folder, *given, **options | output)
    return Row(title, "s", cost.seconds, seconds, cost.megabytes)


def start(folder: Path) -> Iterator[Row]:
    """Time the help, a small run, and the first run's compiling."""
    cost = command("--help", folder)
    yield Row("`--help`", "s", cost.seconds, None, cost.megabytes)
    options = simulated(2, 50, 0.3).write(folder)
    ursprache.fit(**options, out=folder / "warm", report=False)
    yield both("Binary trait, 50 tips, no report", "fit", folder, **options)
    empty = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    first, second = (
        command("fit", folder, variables=empty, families="Uralic", num_trees=2) for _ in range(2)
    )
    yield Row(
        "First compile, added to a default model's run",
        "s",
        first.seconds - second.seconds,
        None,
        first.megabytes,
    )


def reading(folder: Path) -> Iterator[Row]:
    """Read each format, and build trees by each method."""
    case = simulated(4, 20_000, 0.1)
    labels = [f"t{tip + 1}" for tip in range(len(case.states))]
    table = pd.DataFrame({"language": labels, "value": case.states[:, 0]})
    table.to_csv(folder / "table.csv", index=False)
    table.to_excel(folder / "table.xlsx", index=False)
    rows = "".join(f"{label} {state}\n" for label, state in table.to_numpy())
    matrix = f"#NEXUS\nbegin data;\ndimensions ntax={len(labels)} nchar=1;\nmatrix\n{rows};\nend;\n"
    (folder / "table.nex").write_text(matrix)
    (folder / "tree.nwk").write_text(newick(case.trees[0], labels)[0])
    tree = {"trees": folder / "tree.nwk", "unit": "millennia", "dry_run": True}
    for name in ("csv", "xlsx", "nex"):
        yield both(
            f"Read .{name} and Newick, 20,000 tips", "fit", folder, data=folder / f"table.{name}", **tree
        )
    yield both(
        "Read Grambank (CLDF)", "fit", folder, data="grambank", trait="GB044", num_trees=1, dry_run=True
    )
    sample = real(data="grambank", trait="GB057", trees="phlorest:gray_et_al2009", num_trees=1000)
    row = both(f"Read NEXUS: {sample}", "fit", folder, **sample.write(folder), dry_run=True)
    cost = peers.bayestraits(folder, 1, ["BurnIn 0", "Iterations 1"])
    yield row._replace(peer="BayesTraits", theirs=cost and cost.seconds, target=1)
    for method in ("dated", "combination", "geographic", "genetic", "feature"):
        yield both(f"100 `{method}` forests of the embedded data", "fit", folder, trees=method, dry_run=True)

    points = np.random.default_rng(0).random((1000, 8))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    ours, theirs = min(timed(lambda: neighbour_joining(distances.copy()))[0] for _ in range(3)), None
    try:
        import skbio

        theirs = min(
            timed(lambda: skbio.tree.nj(skbio.DistanceMatrix(distances, validate=False)))[0] for _ in range(3)
        )
    except ImportError:
        pass
    yield Row("Neighbour joining, 1,000 tips", "s", None, ours, None, "scikit-bio", theirs, 1)


def models(folder: Path) -> Iterator[Row]:
    """Fit each model until it converges, to one trait of 1,000 languages on 100 forests."""
    data = {"data": "wals", "trait": "97A", "main_states": 3}
    ursprache.fit(**data, **COMMON, hidden=2, num_trees=1, draws=8)
    variants = {
        "common rates": {},
        "common rates, `--evidence`": {"evidence": True},
        "`--jump`": {"jump": True},
        "`--hidden 2`": {"hidden": 2},
        "`--tree-weights posterior`": {"tree_weights": "posterior"},
        "`--sharing hierarchical`": {"sharing": "hierarchical"},
        "`--contact`": {"contact": True},
        "`--area`": {"area": True},
    }
    for title, options in variants.items():
        yield both(f"WALS 97A, 3 states: {title}", "fit", folder, **data, **COMMON | options)
    yield both(
        "`correlate` WALS 83A and 85A", "correlate", folder, data="wals", trait=["83A", "85A"], main_states=2
    )
    yield both(
        "`scan` 4 Grambank features",
        "scan",
        folder,
        data="grambank",
        trait=["GB021", "GB051", "GB107", "GB250"],
    )


def reconstruction(folder: Path) -> Iterator[Row]:
    """Reconstruct from one family, and from a whole database."""
    features = pd.read_csv(SHARED / "data" / "grambank-1.0.3" / "cldf" / "parameters.csv")
    family = {"data": "grambank", "families": "Austroasiatic", "trait": features["ID"][:60].tolist()}
    ursprache.reconstruct("Austroasiatic", **family, num_trees=1)
    yield both("`reconstruct`: Austroasiatic, 60 features", "reconstruct", folder, "Austroasiatic", **family)
    cost = command("reconstruct", folder, "Oceanic", "Polynesian", data="grambank", workers=2)
    yield Row("`reconstruct`: all of Grambank, two workers", "wall s", cost.wall, None, cost.megabytes)


def default(folder: Path) -> Iterator[Row]:
    """Time the default run on one worker and on two, and each question on its result."""
    cost = command("fit", folder, out="run", workers=2)
    one, two = (timed(lambda n=n: ursprache.fit(workers=n), time.perf_counter)[0] for n in (1, 2))
    yield Row("Default run with its report, two workers", "wall s", cost.wall, None, cost.megabytes)
    yield Row("Default fit, two workers", "wall s", None, two, None, "one worker", one, 1.8)
    seconds, result = timed(lambda: ursprache.load(folder / "run"))
    yield Row("Loading it", "s", None, seconds)
    for name in ("prediction", "roots"):
        yield Row(f"Its `{name}`", "s", None, timed(lambda name=name: getattr(result, name))[0])
    yield Row("Saving it", "s", None, timed(lambda: result.save(folder / "copy", report=False))[0])
    cost, seconds = (
        command("report", folder, "copy"),
        timed(lambda: result.write_report(folder / "report.html"))[0],
    )
    yield Row("Its report", "s", cost.seconds, seconds, cost.megabytes)
    yield both("`ancestor` Germanic", "ancestor", folder, folder / "run", "Germanic")
    yield both("`histories`, 200", "histories", folder, folder / "run", count=200, export=1)
    yield both("`simulate`, 100 traits", "simulate", folder, folder / "run", count=100)


def fixed(folder: Path) -> Iterator[Row]:
    """Compute likelihoods and draw histories under fixed rates, beside phytools."""
    case = real(
        data="wals", trait="87A", trees=SHARED / "data" / "global-tree" / "wrangled.tree", unit="millennia"
    )
    rates, names = 0.01 * (1 - np.eye(case.size)), [str(state) for state in range(case.size)]
    result = ursprache.fit(**case.write(folder), rates=pd.DataFrame(rates, names, names), root="uniform")
    result.histories(1)
    ours = timed(lambda: list(messages(result.posterior, np.zeros(5000, int))))[0] / 5
    theirs = peers.phytools(folder, rates, "fitMk(tree, x, fixedQ = Q)", 5)
    yield Row(f"One likelihood: {case}", "ms", None, ours, None, "phytools", theirs and 1000 * theirs, 1)
    ours = timed(lambda: result.histories(1000).changes)[0]
    theirs = peers.phytools(folder, rates, "make.simmap(tree, x, Q = Q, nsim = 10, message = FALSE)", 1)
    yield Row("One history on the same", "ms", None, ours, None, "phytools", theirs and 100 * theirs, 100)
