"""Saved files stand for users' models. They are never written again."""

import numpy as np
import pytest
from support import ROOT

import glasswood as gw

SAVED = ROOT / "tests/models/saved"


@pytest.mark.filterwarnings("ignore::glasswood.DataWarning")
@pytest.mark.parametrize("name", ["linear", "svm", "mlp"])
def test_saved_models_of_a_number_still_predict(name):
    model, rows = gw.load(SAVED / f"version-1/numbers/{name}.json"), gw.read_table(SAVED / "rows.csv")
    answers = np.array([own.to_numpy() for own in model.answer_columns(model.encode(rows))], float).T
    expected = gw.read_table(SAVED / f"version-1/numbers/{name}.csv").to_numpy()
    assert answers == pytest.approx(expected.astype(float))
