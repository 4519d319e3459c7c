"""``posterior.nc``: every part comes back, ArviZ reads it, and damage gets a message."""

import subprocess
import sys
from pathlib import Path

import arviz
import h5py
import numpy as np
import pytest

from tests.models.test_density import MODELS
from tests.studies import posterior_of, random_study
from ursprache import UrspracheError
from ursprache.analysis.messages import messages
from ursprache.runs.storage import read_posterior, to_datatree, write_posterior

FILE = Path("posterior.nc")
STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def posterior():
    return posterior_of(random_study(0, versions=2), 64, sharing="hierarchical", contact=True)


@pytest.mark.parametrize("name", ["separate", "jump", "ties and zeros", "everything", "everything on a pair"])
def test_a_model_comes_back_with_the_same_likelihood(name):
    sizes, options = MODELS[name]
    before = posterior_of(random_study(3, sizes), 32, **options)
    write_posterior(before, {"seed": 1}, FILE)
    after, settings = read_posterior(FILE)
    assert settings == {"seed": 1}
    assert after.model.methods(after.study) == before.model.methods(before.study)
    assert after.diagnostics == before.diagnostics
    np.testing.assert_array_equal(after.flat, before.flat)
    likelihoods = next(messages(after, np.arange(32))).log_likelihood.sum(axis=1)
    np.testing.assert_allclose(likelihoods, before.statistics["log_likelihood"].ravel()[:32], rtol=1e-5)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_arviz_summarises_the_draws(posterior):
    assert arviz.ess(to_datatree(posterior, {}))["contact_share"] > 0
    summary = arviz.summary(to_datatree(posterior, {}), var_names=["rate", "contact_share"], round_to=8)
    assert summary.loc["rate[A, B]", "mean"] == pytest.approx(posterior.rates[..., 0, 1].mean(), rel=1e-4)


def test_a_changed_number_is_noticed(posterior):
    write_posterior(posterior, {}, FILE)
    content = bytearray(FILE.read_bytes())
    with h5py.File(FILE) as file:
        content[file["posterior/contact_share"].id.get_chunk_info(0).byte_offset + 20] ^= 1
    FILE.write_bytes(content)
    with pytest.raises(UrspracheError, match="damaged"):
        read_posterior(FILE)


DAMAGE = """
import sys, numpy as np
from pathlib import Path
from ursprache import UrspracheError
from ursprache.runs.storage import read_posterior
whole, refused = Path(sys.argv[1]).read_bytes(), 0
for start in range(0, len(whole), len(whole) // 40):
    for content in (whole[:start], whole[:start] + bytes(2048) + whole[start + 2048:]):
        Path("damaged.nc").write_bytes(content)
        try:
            read_posterior(Path("damaged.nc"))
        except UrspracheError:
            refused += 1
print(refused)
"""


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_that_is_cut_off_or_partly_blank_never_hangs_or_crashes(version, posterior):
    write_posterior(posterior, {}, FILE)
    file = STORED / "format-1" / "posterior.nc" if version == 1 else FILE
    done = subprocess.run([sys.executable, "-c", DAMAGE, file], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 40
