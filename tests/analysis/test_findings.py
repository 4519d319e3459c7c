"""What a fit reports."""

import pytest

from ursprache import fit
from ursprache.core.errors import UrspracheError


def test_a_family_without_a_value_has_no_ancestor(tmp_path):
    rows = {"English": "x", "Russian": "y", "French": "?", "Spanish": "?", "Finnish": "?", "Hungarian": "?"}
    result = fit(data=rows, num_trees=2, draws=100, workers=1, out=tmp_path / "run")
    for table in (result.roots, result.families, *result.roots_by_prior.values()):
        assert table.index.tolist() == ["Indo-European"]
    assert "Finnish" in result.predictions.index
    assert result.ancestor("Romance").languages == 0
    with pytest.raises(UrspracheError, match="No language of Uralic has a value"):
        result.ancestor("Uralic")
    assert "Uralic (2)" not in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
