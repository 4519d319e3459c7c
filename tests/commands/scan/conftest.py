"""A small database whose answers are known."""

import numpy as np
import pandas as pd
import pytest

FAMILIES, SISTERS = 8, 16


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    """The options for eight balanced families of 16 languages, with traits of every kind."""
    folder, random = tmp_path_factory.mktemp("database"), np.random.default_rng(0)
    number = np.arange(FAMILIES * SISTERS)

    def inherited(size):
        return np.array(["no", "yes"])[random.permutation(np.arange(len(number) // size) % 2)].repeat(size)

    table = pd.DataFrame(
        {"language": [f"x{k:03}" for k in number], "family": [f"F{k // SISTERS}" for k in number]}
    )
    table["slow"], table["middle"], table["noise"] = inherited(8), inherited(4), inherited(1)
    table["twin"] = np.where((table["middle"] == "yes") ^ (number % 37 == 0), "left", "right")
    table["three"] = np.array(["a", "b", "c"])[number // 4 % 3]
    table["constant"] = "yes"
    table["tiny"] = np.where(number < 4, table["noise"].where(number > 1, ["no", "yes"] * 64), "?")
    table.to_csv(folder / "data.csv", index=False)
    return {"data": str(folder / "data.csv"), "trees": write_trees(folder, table), "unit": "millennia"}


def write_trees(folder, table):
    paths = []
    for family, rows in table.groupby("family"):
        clades = list(rows["language"])
        while len(clades) > 1:
            clades = [f"({a}:1,{b}:1)" for a, b in zip(clades[::2], clades[1::2], strict=True)]
        paths.append(folder / f"{family}.nwk")
        paths[-1].write_text(clades[0] + ";\n")
    return list(map(str, paths))


@pytest.fixture(scope="session")
def flags(database):
    """The same on the command line."""
    trees = [word for path in database["trees"] for word in ("--trees", path)]
    return ["scan", "--data", database["data"], "--unit", "millennia", *trees]


@pytest.fixture(scope="session")
def scanned(database):
    """Every trait, scanned on one thread."""
    import ursprache

    return ursprache.scan(**database, workers=1)
