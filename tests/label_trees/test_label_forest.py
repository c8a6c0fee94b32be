"""The multi-label forest."""

import json

import numpy as np
import polars as pl
import pytest
from label_cases import songs
from sklearn.metrics import f1_score

import glasswood as gw
from glasswood.errors import ExportError, ModelFileError, OptionError
from glasswood.explain import reason_columns


@pytest.fixture(scope="module")
def learned():
    frame, moods = songs()
    return gw.MultiLabelForest(40).fit(frame, moods), frame


def test_it_learns_the_moods_and_credits_their_columns(learned):
    forest, _ = learned
    assert forest.score(*songs(400, 1, noise=0)) > 0.95
    assert forest.oob_score_ == pytest.approx(forest.score(*songs(3000, 2)), abs=0.03)
    assert forest.model_.thresholds.fitted_on == "out-of-bag"
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert forest.feature_importances_.argmax() in (0, 1)


def test_the_out_of_bag_score_does_not_flatter_noise():
    rng = np.random.default_rng(0)
    X, Y = rng.random((400, 6)), (rng.random((400, 5)) < 0.3).astype(int)
    forest = gw.MultiLabelForest(40, min_leaf=1, threshold=0.5).fit(X, Y)
    assert f1_score(Y, forest.predict(X), average="micro") > 0.95
    assert forest.oob_score_ < 0.3


def test_the_fitted_threshold_has_the_score_that_it_would_have_if_given():
    frame, moods = songs()
    rare = [[mood for mood in row if mood in ("calm", "solemn")] for row in moods]
    fitted = gw.MultiLabelForest(40).fit(frame, rare)
    given = gw.MultiLabelForest(40, threshold=fitted.model_.thresholds.shared).fit(frame, rare)
    assert given.oob_score_ == pytest.approx(fitted.oob_score_)


def test_threads_change_nothing_and_the_seed_does():
    frame, moods = songs(2000)
    one, two, other = (
        gw.MultiLabelForest(40, n_jobs=jobs, random_state=seed).fit(frame, moods).predict_proba(frame[:50])
        for jobs, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert (one == two).all()
    assert (one != other).any()


def test_contributions_sum_to_each_score_under_a_hierarchy():
    frame, moods = songs(300)
    nested = [[{"calm": "low/calm", "sad": "low/sad"}.get(mood, mood) for mood in row] for row in moods]
    nested[0].append("low")
    model = gw.MultiLabelForest(10, hierarchy="names").fit(frame, nested).model_
    seen = set()
    for row, predicted in zip(frame[:15].rows(named=True), model.predict(frame[:15]), strict=True):
        why = model.explain(row)
        assert set(why.prediction) == set(predicted)
        for label, parts in why.by_label.items():
            assert parts.score == pytest.approx(why.probabilities[label])
        assert json.loads(json.dumps(why.to_dict()))["by_label"].keys() == why.by_label.keys()
        assert f"key is {row['key']}" in str(why)
        seen |= set(predicted)
    assert {"low", "low/sad"} <= seen
    columns = reason_columns(model, frame)
    sums = columns.select(pl.sum_horizontal("base", pl.selectors.starts_with("contribution_"))).to_series()
    np.testing.assert_allclose(sums, model.predict_proba(frame).max(axis=1))
    with pytest.raises(OptionError, match="lock"):
        model.explain(row, locked="key")


def test_the_file_gives_the_same_scores_and_is_checked(learned, tmp_path):
    model, frame = learned[0].model_, learned[1]
    model.save(path := tmp_path / "forest.json")
    loaded = gw.load(path)
    assert (loaded.predict_proba(frame) == model.predict_proba(frame)).all()
    assert str(loaded) == str(model)
    content = json.loads(path.read_text())
    content["schema"]["target"]["classes"].pop()
    content["training"] = {"learner": "ml-forest", "n_rows": 600}
    path.write_text(json.dumps(content))
    with pytest.raises(ModelFileError, match="out of range"):
        gw.load(path)


def test_a_small_tree_stands_in_for_it(learned):
    model, frame = learned[0].model_, learned[1]
    summary = gw.summarise(model, frame)
    assert summary.tree.n_leaves <= 12
    assert summary.fidelity > 0.9
    assert summary.tree.export("sql")
    with pytest.raises(ExportError, match="--summarise"):
        model.export("sql")


@pytest.mark.parametrize("Y", [[[1, 0]], [[1, 1]] * 30, [[0, 1]] * 30], ids=["one row", "always", "never"])
def test_dull_data_gives_a_model_that_does_everything(Y, tmp_path):
    X = np.arange(len(Y))[:, None]
    model = gw.MultiLabelForest(3).fit(X, np.array(Y)).model_
    model.save(tmp_path / "model.json")
    assert gw.load(tmp_path / "model.json").predict(X).tolist() == Y
    assert len(model.explain([0]).prediction) == sum(Y[0])
    assert len(reason_columns(model, X)) == len(Y)
    assert "3 trees" in model.report()
