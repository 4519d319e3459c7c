import errno
from pathlib import Path

import numpy as np
import pytest

from ursprache import UrspracheError
from ursprache.runs.journal import JOURNAL, Journal
from ursprache.runs.workers import Workers

ITEMS = {"a": 1, "../B/": 2, "b": 3, "B": 4}


def square(number):
    return {"square": number**2}


def stored(journal, name):
    return journal.run(Workers(), "", lambda _: {"ran": True}, {name: 0})[name]


def test_an_outcome_comes_back_exactly(tmp_path):
    outcome = {"x": 0.1 + 0.2, "n": np.int64(3), "deep": [{"a": [1.0, float("nan")]}], "é": float("inf")}
    np.testing.assert_equal(Journal.open(tmp_path, {}).put("job", outcome), outcome)
    np.testing.assert_equal(stored(Journal.open(tmp_path, {}), "job"), outcome)


def test_only_missing_and_damaged_jobs_run_again(tmp_path):
    Journal.open(tmp_path, {}).put("a", square(1))
    [damaged] = (tmp_path / JOURNAL).glob("*-job-*")
    damaged.write_bytes(damaged.read_bytes()[:5])
    Journal.open(tmp_path, {}).put("b", square(3))
    ran = []
    outcomes = Journal.open(tmp_path, {}).run(Workers(), "", lambda n: ran.append(n) or square(n), ITEMS)
    assert ran == [1, 2, 4]
    assert list(outcomes.items()) == [(name, square(number)) for name, number in ITEMS.items()]


def test_other_settings_are_refused_by_name_unless_overwritten(tmp_path):
    Journal.open(tmp_path, {"seed": 1, "root": "uniform", "tie": ("a",)}).put("a", square(1))
    with pytest.raises(UrspracheError, match=r"differs in: seed, root\."):
        Journal.open(tmp_path, {"seed": 2, "tie": ("a",)})
    same = Journal.open(tmp_path, {"seed": 1, "root": "uniform", "tie": ("a",)}, overwrite=True)
    assert stored(same, "a") == square(1)
    assert stored(Journal.open(tmp_path, {"seed": 2}, overwrite=True), "a") == {"ran": True}


def test_a_full_disk_leaves_the_earlier_jobs_and_no_part_of_the_last(tmp_path, monkeypatch):
    def fill_up(path, *_, **__):
        path.write_bytes(b"{")
        raise OSError(errno.ENOSPC, "No space left on device")

    journal = Journal.open(tmp_path, {})
    journal.put("a", square(1))
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.setattr(Path, "write_text", fill_up)
    with pytest.raises(UrspracheError, match=r"No space left.*resumes"):
        journal.run(Workers(), "", square, ITEMS)
    assert sorted(tmp_path.rglob("*")) == before
    assert stored(journal, "a") == square(1)
