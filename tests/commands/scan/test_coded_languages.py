import numpy as np
import pandas as pd
import pytest

import ursprache
from ursprache.analysis.checks.prediction import predict
from ursprache.core.options import RunOptions
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.coded import coded_only


def test_cutting_off_the_languages_without_a_value_changes_no_likelihood_or_prediction(database):
    frame = pd.read_csv(database["data"])
    frame.loc[(frame.index % 16 > 5) | (frame.index // 16 == 2), "middle"] = "?"
    rates = pd.DataFrame([[0, 0.1], [0.3, 0]], ["no", "yes"], ["no", "yes"])
    whole = ursprache.fit(**database | {"data": frame}, trait="middle", rates=rates, root="no=0.9,yes=0.1")
    study = coded_only(whole.study)
    cut = sample(whole.model, study, RunOptions(), Workers())
    assert (len(study.languages), len(study.trees.names)) == (7 * 6, 7)
    assert cut.log_likelihood == pytest.approx(whole.log_likelihood)
    np.testing.assert_allclose(predict(cut).scores, whole.prediction.scores[whole.trait.has_value], rtol=1e-5)
