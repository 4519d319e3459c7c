"""Opening stored results."""

from pathlib import Path

from ursprache.commands.correlate.command import Correlation
from ursprache.commands.fit.result import Result
from ursprache.commands.fit.sensitivity import restore
from ursprache.commands.scan.result import Scan
from ursprache.core.errors import UrspracheError
from ursprache.core.words import listing
from ursprache.models.constraints import PAIRED
from ursprache.runs.folder import POSTERIOR, Location, read_summary
from ursprache.runs.storage import read_posterior


def load(run: Location) -> Result | Correlation | Scan:
    """Open the folder of ``fit``, ``correlate`` or ``scan``. One model also opens from its ``posterior.nc``."""
    path = Path(run).expanduser()
    return Scan.load(path) if "scanned" in read_summary(path) else load_models(path)


def load_models(run: Location) -> Result | Correlation:
    """Open what ``fit`` or ``correlate`` stored."""
    path = Path(run).expanduser()
    if "log_bayes_factor" not in read_summary(path):
        return load_fit(path)
    correlation = Correlation(*(load_fit(path / name) for name in PAIRED))
    correlation.folder = path
    return correlation


def load_fit(run: Location) -> Result:
    """Open one fitted model, from its folder or its ``posterior.nc``."""
    path = Path(run).expanduser()
    file = path / POSTERIOR if path.is_dir() else path
    if not file.is_file():
        inside = sorted(str(found.parent) for found in path.glob(f"*/{POSTERIOR}"))
        hint = f" These folders hold one: {listing(inside)}." if inside else ""
        raise UrspracheError(f"There is no fitted model in {path}: {file} does not exist.{hint}")
    result = restore(*read_posterior(file))
    result.folder = file.parent
    return result
