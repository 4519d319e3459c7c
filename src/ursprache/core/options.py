"""The groups of options that several commands share."""

from dataclasses import replace
from typing import Annotated, Self

from ursprache.core.parsing import EMPTY, UNSET, Location, Options, Shares, Table, Texts, number, one_of

SAMPLERS = ("nuts", "metropolis")


class ModelOptions(Options):
    """How the trait is taken to change.

    Attributes:
        root: The prior of each root's state: learned, stationary, uniform, observed, or shares such as
            SOV=0.7,SVO=0.3. By default learned, and stationary under --rates.
        prior: The prior of each rate, per millennium: adaptive, exponential:MEAN, gamma:SHAPE,SCALE,
            lognormal:MEDIAN,SIGMA or uniform:LOW,HIGH.
        sharing: Whether families have common rates, a speed each (speeds), hierarchical rates that scatter around
            universal ones, or separate ones. By default speeds, where the data has several families.
        area: Let each branch's area steer where it changes to. By default on, where the data has several
            families and coordinates, unless --contact or --no-contact is given.
        contact: Let living languages borrow their state from their area, at the tips alone.
        rates: A CSV file of fixed rates, with a row for each source state and a column for each target.
        constraint: Which rates are equal: different (none), symmetric, equal, ordered (only between
            neighbouring states), or target (those into the same state). By default different, and target for
            more than 8 states.
        tie: Rates that are equal, such as "SOV>SVO=SVO>SOV". Repeatable; * stands for every state.
        zero: Changes that never happen, such as "SOV>VSO" or "*>OSV". Repeatable.
        jump: Average over which rates are zero, and report the probability that each change happens at all.
        hidden: The number of hidden rate classes, between which lineages switch.
        known: An ancestor whose state is known, such as Romance=SOV, or Irish,Welsh=VSO. Repeatable.
        rates_by: Columns of the data or of --with, numeric or categorical, that may change the speed of change.
        states_by: Such columns, that may favour change towards some states.
        recent: Those columns hold only for so many years before the present, as writing and large populations do.
        tree_weights: Give each tree equal weight, or its posterior weight given the trait.
    """

    heading = "Model"

    root: Shares = UNSET
    prior: str = "adaptive"
    sharing: str | None = None
    area: bool | None = None
    contact: bool | None = None
    rates: Table | None = None
    constraint: str | None = None
    tie: Texts = EMPTY
    zero: Texts = EMPTY
    jump: bool = False
    hidden: Annotated[int, number(1)] = 1
    known: Texts = EMPTY
    rates_by: Texts = EMPTY
    states_by: Texts = EMPTY
    recent: Annotated[float | None, number(1, whole=False)] = None
    tree_weights: str = "equal"

    @property
    def covariates(self) -> tuple[str, ...]:
        """The columns that the study must have."""
        return (*self.rates_by, *self.states_by)

    def plain_unless_asked(self) -> Self:
        """Return these options with a stationary root, common rates and no contact wherever they leave that open."""
        return replace(
            self, root=self.root or "stationary", sharing=self.sharing or "common", contact=bool(self.contact)
        )


class SeedOptions(Options):
    """Where random numbers start.

    Attributes:
        seed: The same seed gives the same result.
    """

    seed: Annotated[int, number(0)] = 1


class WorkerOptions(Options):
    """Where the jobs run. That has no effect on their results.

    Attributes:
        workers: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler to send the work to.
    """

    heading = "Workers"

    workers: Annotated[int | None, number(1)] = None
    scheduler: str | None = None


class RunOptions(WorkerOptions, SeedOptions):
    """How the posterior is sampled.

    Attributes:
        draws: Kept draws in all. By default, enough to converge.
        evidence: Also estimate the log marginal likelihood.
        sampler: nuts, or metropolis, the sampler of Maurits & Griffiths (2014).
    """

    heading = "Sampling"

    draws: Annotated[int | None, number(1)] = None
    evidence: bool = False
    sampler: Annotated[str, one_of("sampler", *SAMPLERS)] = "nuts"


class FolderOptions(Options):
    """Where results go.

    Attributes:
        out: The folder for the results. Without it the command makes a new one under ursprache-results, and
            the Python function writes nothing.
        overwrite: Replace the result that the folder already holds.
    """

    heading = "Output"

    out: Location | None = None
    overwrite: bool = False


class OutputOptions(FolderOptions):
    """Where results go, and whether with a report.

    Attributes:
        report: Draw the HTML report.
    """

    report: bool = True
