import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import ursprache
from tests.formats.inputs import refused
from ursprache.cli import main
from ursprache.commands.reconstruct import command
from ursprache.core.progress import watched_by


def likeliest(result, trait):
    rows = result.profile[result.profile["trait"] == trait]
    return dict(zip(rows["ancestor"], rows["state"], strict=True))


def test_each_ancestor_gets_the_state_of_its_descendants(result):
    assert likeliest(result, "split").items() >= {"Proto-West": "yes", "Far": "yes", "East": "no"}.items()
    assert likeliest(result, "order").items() >= {"Proto-West": "SOV", "East": "SVO"}.items()
    totals = result.ancestors.groupby(["ancestor", "trait"])["probability"].sum()
    assert totals.tolist() == pytest.approx([1] * 16)


def test_traits_that_cannot_be_fitted_get_a_reason(result):
    left_out = result.traits[result.traits["status"] != "ok"].set_index("trait")
    assert left_out["status"].to_dict() == {
        "constant": "constant",
        "speakers": "not categorical",
        "height": "not categorical",
        "empty": "failed",
        "gloss": "not categorical",
    }
    assert "“same”" in left_out.loc["constant", "reason"]
    assert set(left_out.index).isdisjoint(result.ancestors["trait"])


def test_without_descendants_there_is_no_reconstruction(result):
    assert set(likeliest(result, "eastern")) == {"Top", "East"}
    assert "eastern" not in set(result.changes["trait"])
    assert "no reconstruction, for Proto-West (1 trait), Proto-Far (1 trait)" in repr(result)


def test_branches_and_changes_follow_the_tree(result):
    about = result.summary["ancestors"]
    assert [each["parent"] for each in about.values()] == ["", "Top", "Top", "Proto-West"]
    assert [each["age"] for each in about.values()] == pytest.approx([4000, 3000, 3000, 2000])
    counts = result.branches.query("ancestor == 'Proto-West' and trait == 'order'")
    assert counts[["branch", "state", "languages"]].to_numpy().tolist() == [
        ["x00, x01 and 2 more", "SOV", 4],
        ["x04, x05 and 2 more", "SOV", 3.5],
        ["x04, x05 and 2 more", "SVO", 0.5],
    ]
    binary = result.changes[result.changes["trait"] != "order"]
    assert len(binary)
    expected = binary["probability_before"] + binary["probability_after"] - 1
    assert binary["least_probability"].tolist() == pytest.approx(expected.tolist())


def test_names_come_one_by_one_or_as_a_list(family):
    options = family | {"trait": "split"}
    separate = ursprache.reconstruct("East", ["x00", "x03"], **options)
    listed = ursprache.reconstruct(["East", "x00,x03"], **options)
    pd.testing.assert_frame_equal(separate.ancestors, listed.ancestors)
    assert separate.summary["ancestors"]["x00,x03"]["descendants"] == 4


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ([], {}, "Name the ancestors"),
        (["Wets"], {}, "Unknown clade 'Wets'.*West"),
        (["x01"], {}, "x01 is a language"),
        (["Germanic"], {}, "No descendant of Germanic"),
        (["West"], {"trait": "speakers"}, "not categorical"),
        (["West"], {"compare": "nowhere.csv"}, "is no file"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(family, names, options, message):
    with refused(message):
        ursprache.reconstruct(*names, **family, **options, out="run")
    assert not Path("run").exists()


def test_the_command_writes_a_folder_that_opens_as_it_was(family, result, capsys):
    flags = [word for name, value in family.items() for word in (f"--{name}", value)]
    arguments = ["reconstruct", "Top", "Proto-West", "East", "Far", *flags, "--out", "run"]
    assert main([*arguments, "--dry-run"]) == 0
    assert "4 traits would be reconstructed" in capsys.readouterr().out
    assert main(arguments) == 0
    loaded = ursprache.load("run")
    for name in ("ancestors", "traits", "branches", "changes"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name), check_dtype=False)
    assert repr(loaded) == repr(result)
    assert json.loads(Path("run/summary.json").read_text())["diagnostics"] == {"converged": True}
    assert (
        "ursprache reconstruct Top Proto-West East Far --data table.csv"
        in Path("run/report.html").read_text()
    )


def test_undated_trees_have_no_years(family):
    result = ursprache.reconstruct("West", **family | {"unit": "substitutions"}, trait="split")
    assert likeliest(result, "split") == {"West": "yes"}
    assert "years" not in repr(result)


def test_a_value_in_the_data_is_called_given(family):
    table = pd.read_csv(family["data"])[["language", "split"]]
    table.loc[len(table)] = ["Proto-West", "no"]
    given = ursprache.reconstruct("West", "Far", **family | {"data": table})
    assert given.profile["basis"].tolist() == ["given", "anchored"]
    assert likeliest(given, "split")["West"] == "no"
    assert "not reconstructed. --hide-proto-languages" in repr(given)
    hidden = ursprache.reconstruct("West", **family | {"data": table}, hide_proto_languages=True)
    assert hidden.profile[["state", "basis", "descendants"]].to_numpy().tolist() == [
        ["yes", "descendants", 8]
    ]


def test_glottocodes_name_clades_and_glottolog_names_their_branches():
    result = ursprache.reconstruct("germ1287", families="Indo-European", trait="word order", num_trees=2)
    about = result.summary["ancestors"]["germ1287"]
    assert about["title"] == "Proto-Germanic"
    assert sum(about["branches"].values()) == about["descendants"]
    assert any(branch.endswith("Germanic") for branch in about["branches"])


def test_an_isolate_has_no_ancestor():
    data = {"language": ["Basque", "Finnish", "Hungarian"], "t": ["x", "y", "x"]}
    with refused("Basque is a single language"):
        ursprache.reconstruct("Uralic", "Basque", data=data, num_trees=1)


def test_an_interrupted_run_resumes_and_a_finished_one_is_found(family, result, monkeypatch):
    names, options = list(result.summary["ancestors"]), family | {"out": "run", "workers": 1, "report": False}

    def interrupt(task, done, total):
        if task.startswith("Reconstructing") and done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watched_by(interrupt):
        ursprache.reconstruct(names, **options)
    with refused("differs in: the ancestors"):
        ursprache.reconstruct("East", **options)
    ran, real = [], command.reconstruct_trait
    monkeypatch.setattr(command, "reconstruct_trait", lambda *given: ran.append(given[-1].id) or real(*given))
    pd.testing.assert_frame_equal(ursprache.reconstruct(names, **options).ancestors, result.ancestors)
    ursprache.reconstruct(names, **options)
    assert ran == ["eastern"]


def test_other_processes_give_the_same_numbers(family, result):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        remote = ursprache.reconstruct(list(result.summary["ancestors"]), **family, executor=pool)
    pd.testing.assert_frame_equal(remote.ancestors, result.ancestors)
