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


def test_a_refit_within_its_monte_carlo_error_of_the_threshold_decides_nothing():
    def status(chance, error):
        runs = {"main": {"q": {"a": 0.9, "b": 0.1}}, "brief": {"q": {"a": chance, "b": 1 - chance}}}
        return Sensitivity(runs, (), {"brief": {"q": {"a": error, "b": error}}}).table["status"][0]

    statuses = [status(chance, 0.02) for chance in (0.6, 0.68, 0.72, 0.8)]
    assert statuses == ["sensitive", "borderline", "borderline", "robust"]
