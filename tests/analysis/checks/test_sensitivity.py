"""Which conclusions count as robust."""

from ursprache.analysis.checks.sensitivity import Sensitivity


def test_the_rule():
    def run(*chances):
        return {f"Ancestor of {k}": {"a": chance, "b": 1 - chance} for k, chance in enumerate(chances)}

    found = Sensitivity(
        {"main": run(0.9, 0.99, 0.4), "one": run(0.7, 0.95, 0.1), "two": run(1, 0.2, 0.05)}, ()
    )
    assert found.table.drop(columns="question").to_numpy().tolist() == [
        ["a", 0.9, 0.7, "one", "a", "robust", True],
        ["a", 0.99, 0.2, "two", "b", "sensitive", False],
        ["b", 0.6, 0.9, "one", "b", "uncertain", False],
    ]
    assert (found.ancestor_status("1"), found.ancestor_status("9")) == ("sensitive", None)
