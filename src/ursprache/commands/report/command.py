"""Drawing the report of a stored result again."""

from functools import partial
from pathlib import Path

from ursprache.commands.interface import command
from ursprache.commands.load import open_result
from ursprache.commands.report.options import FIGURE_FOLDER, ReportCommand
from ursprache.core.errors import UrspracheError, choose
from ursprache.runs.destination import check_file, claim, writing_to
from ursprache.runs.folder import REPORT, Writer, read_summary


@command(ReportCommand)
def report(options: ReportCommand) -> Path:
    """Returns the path of the report."""
    from ursprache.report.drawing import FORMATS, save_figure

    suffix = options.figures and choose(options.figures, FORMATS, "format for --figures")
    result = open_result(options.run)
    place = result.folder if options.out is None else Path(options.out).expanduser()
    if place is None:
        raise UrspracheError("This result has not been saved, so say where its report goes with out=.")
    if place.suffix.lower().lstrip(".") in FORMATS and not place.is_dir():
        raise UrspracheError("The report is an HTML page. Print it from a browser, or use --figures.")
    if suffix and result.kind != "fit":
        raise UrspracheError("--figures takes the result of fit.")
    is_named = place.suffix.lower() in (".html", ".htm") and not place.is_dir()
    page = place if is_named else place / REPORT
    is_at_home = result.folder is not None and page.parent.resolve() == result.folder.resolve()
    if not (is_at_home and page.name == REPORT):
        check_file(page, options.overwrite)

    files: dict[str, Writer] = {}
    for name in result.figure_names if suffix else ():
        files[file := f"{FIGURE_FOLDER}/{name}.{suffix}"] = partial(save_figure, result.figure(name))
        if (page.parent / file).exists() and not (is_at_home and options.overwrite):
            check_file(page.parent / file, options.overwrite)
    # A summary lists its own report, and a file that the user names needs no record.
    if not is_named and not read_summary(page.parent):
        files[REPORT] = result.write_report
    with writing_to(page.parent):
        if files:
            with claim(page.parent, "report", options.overwrite) as destination:
                destination.add(files)
        if REPORT not in files:
            result.write_report(page)
    return page
