"""Drawing histories from a run, and writing them for spreadsheets and for other programs."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ursprache.analysis.past.histories import DEFAULT_HISTORIES, Histories
from ursprache.analysis.past.history_trees import figtree_lines, mapped_trees, plain_names, simmap_lines
from ursprache.commands.stored import Run, open_run, own_folder
from ursprache.commands.trees.command import Trees
from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress
from ursprache.core.version import __version__
from ursprache.runs.folder import Location, Writer, csv_writers, write_folder

_TABLES = ("changes", "family_changes", "branch_changes", "time_in_states", "family_time_in_states")


def histories(
    run: Run,
    *,
    count: int = DEFAULT_HISTORIES,
    seed: int = 1,
    export: int = 100,
    out: Location | None = None,
    overwrite: bool = False,
) -> Histories:
    """Draw stochastic character maps from a result or a stored run.

    With ``out``, write their tables there, and ``export`` of them as trees for FigTree and phytools.
    """
    if export < 0:
        raise UrspracheError(f"--export must be 0 or more, not {export}.")
    folder = None if out is None else own_folder(out, overwrite, ("changes.csv",))
    result = open_run(run)
    found = result.histories(count, seed)
    if folder is not None:
        report_progress("Writing the results", 0, 1)
        summary = {
            "trait": {"id": result.trait.id, "name": result.trait.name},
            "model": str(result.model),
            "cautions": result.cautions,
            "histories": len(found),
            "changes": found.total,
            "settings": {"command": "histories", "options": {"count": len(found), "seed": seed}},
            "run": result.settings,
            "version": __version__,
        }
        files = csv_writers({name: getattr(found, name) for name in _TABLES}) | _tree_files(found, export)
        write_folder(folder, summary, files, None, overwrite)
    return found


def _tree_files(found: Histories, export: int) -> dict[str, Writer]:
    """Return a writer in each format for each tree that has branches."""
    study, states, files = found.posterior.study, found.posterior.model.states, {}
    labels = study.languages.label
    plain = plain_names(labels), plain_names(states, "+-")
    for stem, maps in zip(Trees(study).file_stems(), mapped_trees(found, export), strict=True):
        if maps:
            files[f"trees/{stem}.nex"] = _writer(partial(figtree_lines, maps, labels, states))
            files[f"trees/{stem}.simmap"] = _writer(partial(simmap_lines, maps, *plain))
    return files


def _writer(lines: Callable[[], Iterator[str]]) -> Writer:
    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(lines())

    return write
