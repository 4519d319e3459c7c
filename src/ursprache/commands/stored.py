"""What the commands that question a stored run have in common."""

from pathlib import Path

from ursprache.analysis.findings import Findings
from ursprache.commands.correlate.command import Correlation
from ursprache.commands.load import load_models
from ursprache.core.errors import UrspracheError
from ursprache.models.constraints import PAIRED
from ursprache.runs.folder import POSTERIOR, Location, check_folder

Run = Findings | Location


def open_run(run: Run) -> Findings:
    """Return a result, or load it from its folder."""
    result = run if isinstance(run, Findings | Correlation) else load_models(run)
    if isinstance(result, Correlation):
        places = [f"result.{name}" if result.folder is None else str(result.folder / name) for name in PAIRED]
        raise UrspracheError(f"A correlation holds two models. Choose {' or '.join(places)}.")
    return result


def own_folder(out: Location, overwrite: bool, files: tuple[str, ...]) -> Path:
    """Check a folder for what is derived from a run. Not even ``overwrite`` lets that replace a run."""
    folder = Path(out).expanduser()
    if (folder / POSTERIOR).exists():
        raise UrspracheError(f"{folder} holds a fitted run. Give another --out, such as {folder / 'more'}.")
    if folder.suffix.lower() in (".csv", ".tsv", ".xlsx", ".nex", ".nwk") and not folder.is_dir():
        raise UrspracheError(f"--out names a folder for several files, so leave off {folder.suffix}.")
    check_folder(folder, overwrite, files)
    return folder
