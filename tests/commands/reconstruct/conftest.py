"""One family of 16 languages on a labelled tree, with traits of every kind."""

import pandas as pd
import pytest

import ursprache

LABELS = {(0, 16): "Top", (0, 8): "West", (8, 16): "East", (0, 4): "Far"}


def newick(start=0, stop=16):
    if stop - start == 1:
        return f"x{start:02}"
    middle = (start + stop) // 2
    return f"({newick(start, middle)}:1,{newick(middle, stop)}:1){LABELS.get((start, stop), '')}"


@pytest.fixture(scope="session")
def family(tmp_path_factory):
    """The options that name the table and the tree."""
    folder = tmp_path_factory.mktemp("family")
    columns = {
        "language": [f"x{number:02}" for number in range(16)],
        "split": ["yes"] * 8 + ["no"] * 8,
        "Is there tone?": [0] * 4 + [1] * 12,
        "order": ["SOV"] * 7 + ["SOV|SVO"] + ["SVO"] * 6 + ["VSO"] * 2,
        "eastern": ["?"] * 8 + ["a"] * 7 + ["b"],
        "constant": ["same"] * 16,
        "speakers": [100, 250, 3000, 47, 100, 250, 3000, 47] + [12] * 8,
        "height": [1.5, 0.3, 2.25, 1.5] * 4,
        "empty": ["?"] * 16,
        "notes": [""] * 16,
        "gloss": list("abcdefghijklmnop"),
    }
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    (folder / "tree.nwk").write_text(f"{newick()};\n")
    return {"data": str(folder / "table.csv"), "trees": str(folder / "tree.nwk"), "unit": "millennia"}


@pytest.fixture(scope="session")
def result(family):
    return ursprache.reconstruct("Top", "Proto-West", "East", "Far", **family, workers=1)
