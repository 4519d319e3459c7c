"""The options that say which data and trees to use."""

from typing import Annotated

from ursprache.core.errors import UrspracheError
from ursprache.core.limits import MAX_TREES
from ursprache.core.parsing import EMPTY, UNSET, Data, Options, Source, Table, Texts, number, one_of

DEFAULT_TREE_METHOD = "dated"
DEFAULT_NUM_TREES = 100
UNITS = ("years", "centuries", "millennia", "substitutions")


class DataOptions(Options):
    """Which data and trees to use.

    In Python, an option that takes several values also takes one, and ``families``, ``recode`` and ``ages``
    also take a dict. ``data`` may be a DataFrame, a dict of columns, or a dict from language to state.

    Attributes:
        data: uriel, wals, wals-2011, grambank, a CLDF folder or metadata file, a CSV, TSV or xlsx table, a
            NEXUS matrix or a BayesTraits data file.
        with_: A table whose columns are joined to the data by language, for use as covariates or as traits.
        trait: An ID, name or column. By default word order, or the only trait of a table.
        families: Use only these families or clades. NAME=A+B joins several under one root.
        exclude: Languages or clades to leave out, or creoles.
        include_creoles: Use creoles, pidgins and mixed languages too. Dated trees part each from its lexifier
            at its true age.
        hide_proto_languages: Predict the values of rows that are proto-languages, and do not use them.
        trees: A method (dated, combination, genetic, geographic, feature), phlorest:NAME, a Phlorest folder,
            a Newick or NEXUS file, or a folder of such files. Repeat it to mix them: a method builds the
            families that the files do not touch. By default dated.
        unit: The unit of the branch lengths in your tree files: years, centuries, millennia or substitutions.
            One for all files, or one for each.
        num_trees: How many trees to use. By default 100, or as many as a file has.
        burn_in: Trees to skip at the start of each file: a number, or below 1 a share.
        thin: After the burn-in, consider only every so-manyth tree.
        ages: The age in years of a family or clade, as NAME=6000 (exactly) or NAME=6000+-500.
        outgroup: The tips, or the clade, on whose branch to root an undated tree. By default an unrooted tree
            is rooted at its midpoint.
        keep_outgroups: Keep the few tips of a supplied tree that lie outside its family.
        rate_spread: How much rates vary between the branches of generated trees, on the log scale.
        missing: The cells that mean no value, in place of ?, - and NA. An empty cell always does.
        states: The states to keep, in this order. Others count as missing.
        recode: OLD=NEW renames or merges a state, OLD=? makes it missing, and OLD=A|B makes it either of two.
            TRAIT:OLD=NEW applies to one trait.
        main_states: Keep only this many of each trait's commonest states.
        ambiguous: What a value such as A|B means: either state, a state of its own, or missing.
        sheet: The sheet of a workbook. Needed if several have a column of languages.
        glottolog: A Glottolog CLDF release to classify by: its folder, or glottolog-5.1.
    """

    heading = "Data and trees"

    data: Data = "uriel"
    with_: Table | None = None
    trait: Texts = EMPTY
    families: Texts = EMPTY
    exclude: Texts = EMPTY
    include_creoles: bool = False
    hide_proto_languages: bool = False
    trees: Texts = EMPTY
    unit: Annotated[Texts, one_of("unit", *UNITS)] = EMPTY
    num_trees: Annotated[int | None, number(1, MAX_TREES)] = None
    burn_in: Annotated[float, number(0, whole=False)] = 0
    thin: Annotated[int, number(1)] = 1
    ages: Texts = EMPTY
    outgroup: Texts = EMPTY
    keep_outgroups: bool = False
    rate_spread: Annotated[float, number(0, 3, whole=False)] = 0.25
    missing: Texts = EMPTY
    states: Texts = EMPTY
    recode: Texts = EMPTY
    main_states: Annotated[int | None, number(2)] = None
    ambiguous: Annotated[str, one_of("meaning for --ambiguous", "either", "own", "missing")] = "either"
    sheet: str | None = None
    glottolog: Source = UNSET

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.burn_in > 1 and self.burn_in % 1:
            raise UrspracheError(f"--burn-in must be a whole number, or a share below 1, not {self.burn_in}.")
