"""What a reconstruction of named ancestors says."""

import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.commands.histories.document import describe_ancestors
from ursprache.report.blocks import Document


def describe(table: pd.DataFrame, fit: Findings) -> Document:
    return Document(lambda: [*fit.cautions, *describe_ancestors(fit, table)])
