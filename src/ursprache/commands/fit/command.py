"""Fitting one trait."""

from ursprache.commands.fit.dry_run import DryRun, rehearse, with_dry_run
from ursprache.commands.fit.model import fit_model
from ursprache.commands.fit.options import FitCommand
from ursprache.commands.fit.result import Result
from ursprache.commands.fit.sensitivity import refit
from ursprache.commands.interface import command, record
from ursprache.commands.session import open_session
from ursprache.core.errors import UrspracheError
from ursprache.runs.fitting import sample
from ursprache.study.prepare import prepare


@with_dry_run
@command(FitCommand)
def fit(options: FitCommand) -> Result | DryRun:
    with open_session(Result, options) as session:
        study = prepare(options, options.seed)
        if len(study.traits) > 1:
            raise UrspracheError("fit takes one --trait. Use correlate for two, or scan for many.")
        model = fit_model(options, study)
        if options.dry_run:
            return rehearse(study, model, session)
        result = Result(sample(model, study, options, session.workers), record("fit", options))
        if options.sensitivity:
            result.sensitivity = refit(result, options, session.workers)
        return session.keep(result)
