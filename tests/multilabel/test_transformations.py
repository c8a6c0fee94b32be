import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_matrix
from sklearn import metrics, multioutput
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_multilabel_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

import glasswood as gw
from glasswood.data.encode import training_table
from glasswood.errors import ModelFileError, OptionError
from glasswood.evaluate.multilabel.dependence import label_facts
from glasswood.explain import reason_columns
from glasswood.learn.multilabel.powerset import set_classes

METHODS = (gw.BinaryRelevance, gw.LabelPowerset, gw.ClassifierChain, gw.RAkEL)
X, Y = make_multilabel_classification(150, 8, n_classes=4, random_state=0)
BOOKS = [["Sports", "Politics"], ["Science", "Politics"], ["Sports"], ["Religion", "Science"]]
SHELF = pl.DataFrame({"book": list("abcd")})
ORDER = ["Sports", "Religion", "Science", "Politics"]


def stump(depth=2):
    return gw.CARTClassifier(max_depth=depth, prune=False)


def marks(labels):
    return "".join(str(int(name in labels)) for name in ORDER)


def test_the_books_cardinality_and_density():
    facts = label_facts(training_table(SHELF, BOOKS))
    assert (facts.cardinality, facts.cardinality / 4, facts.n_sets) == (1.75, 0.4375, 4)


def test_the_books_as_binary_relevance():
    model = gw.BinaryRelevance(gw.ID3Classifier()).fit(SHELF, BOOKS).model_
    targets = [
        "".join(str(int(said == "yes")) for said in model.members_of(name)[0].predict(SHELF))
        for name in ORDER
    ]
    assert targets == ["1010", "0001", "0101", "1100"]
    assert model.predict(SHELF) == list(map(sorted, BOOKS))


def test_the_books_as_a_label_powerset():
    model = gw.LabelPowerset(gw.ID3Classifier()).fit(SHELF, BOOKS).model_
    (member,) = model.members_of("Sports")
    assert list(map(marks, member.classes)) == ["1001", "0011", "1000", "0110"]
    shares = member.tree.stats[0] / 4
    assert -(shares * np.log2(shares)).sum() == 2
    assert list(map(marks, model.predict(SHELF))) == ["1001", "0011", "1000", "0110"]


def test_only_binary_relevance_gives_sets_that_training_never_saw():
    rows, labels = [[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 3, [["a"], ["b"], ["c"]] * 3
    new = [[1, 1, 0], [0, 0, 0]]
    assert gw.BinaryRelevance(stump(), threshold=0.5).fit(rows, labels).predict(new) == [["a", "b"], []]
    assert all(said in labels for said in gw.LabelPowerset(stump()).fit(rows, labels).predict(new))


def test_a_rare_set_gives_way_to_the_largest_common_ones_inside_it():
    labels = [["a", "b"]] * 3 + [["c"]] * 2 + [["a"]] * 2 + [["a", "b", "c"], ["d"]]
    table = training_table(np.zeros((9, 1)), labels)
    sets, y, rows = set_classes(table.labels, table.row_weights, 2)
    assert sets.toarray().tolist() == [[1, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]]
    assert list(zip(rows[7:].tolist(), y[7:].tolist(), strict=True)) == [(7, 0), (7, 1)]
    model = gw.LabelPowerset(stump(), min_set=2).fit(np.arange(9.0)[:, None], labels).model_
    assert "kept the 3 sets" in model.training.notes[0]
    with pytest.raises(OptionError, match="the commonest has 3"):
        gw.LabelPowerset(min_set=4).fit(np.zeros((9, 1)), labels)


def test_binary_relevance_and_the_chain_are_scikit_learns():
    member = LogisticRegression(max_iter=500)
    pairs = (
        (gw.BinaryRelevance(member, threshold=0.5), OneVsRestClassifier(member)),
        (
            gw.ClassifierChain(member, threshold=0.5, order=[2, 0, 3, 1]),
            multioutput.ClassifierChain(member, order=[2, 0, 3, 1]),
        ),
    )
    for ours, theirs in pairs:
        assert np.allclose(ours.fit(X, Y).predict_proba(X), theirs.fit(X, Y).predict_proba(X), atol=1e-6)
        assert np.array_equal(ours.predict(X), theirs.predict(X))


def test_rakel_covers_the_labels_evenly_and_by_its_seed():
    labels = np.random.default_rng(0).random((len(X), 10)) < 0.3

    def subsets(**options):
        return [
            one.labels for one in gw.RAkEL(stump(1), threshold=0.5, **options).fit(X, labels).model_.members
        ]

    assert len(set(subsets())) == 20
    assert np.ptp(np.bincount(np.ravel(subsets()))) <= 1
    assert subsets() == subsets() != subsets(random_state=1)
    assert set(np.ravel(subsets(n_subsets=4))) == set(range(10))
    with pytest.raises(OptionError, match="at least 4 subsets"):
        subsets(n_subsets=3)


def test_a_chain_keeps_only_the_strongest_links():
    a, b, c, noise = np.random.default_rng(0).random((4, len(X))) < [[0.5], [0.4], [0.3], [0.1]]
    labels = pd.DataFrame({"a": a, "b": b, "c": c, "like a": a & ~noise, "not b": ~b & ~noise})
    model = gw.ClassifierChain(stump(), max_links=1, threshold=0.5).fit(X, labels).model_
    links = {frozenset(model.classes[[*one.labels, *one.sees]]) for one in model.members if one.sees}
    assert links == {frozenset(["a", "like a"]), frozenset(["b", "not b"])}
    pairs = gw.label_dependence(labels)
    assert pairs["beyond_chance"].to_list() == [True] * 2 + [False] * 8
    for first, second, phi, bits in pairs["first", "second", "phi", "bits"].rows():
        assert phi == pytest.approx(metrics.matthews_corrcoef(labels[first], labels[second]))
        assert bits * np.log(2) == pytest.approx(metrics.mutual_info_score(labels[first], labels[second]))


@pytest.mark.parametrize(
    "labels",
    [
        Y,
        Y.astype(bool),
        Y[:, :1],
        csr_matrix(Y),
        pd.DataFrame(Y, columns=list("abcd")),
        pd.DataFrame(Y),
        pl.DataFrame(Y.astype(bool)),
    ],
)
def test_labels_return_in_the_form_that_they_came_in(labels):
    predicted = gw.BinaryRelevance(stump(None), threshold=0.5).fit(X, labels).predict(X)
    assert type(predicted) is type(labels)
    if hasattr(labels, "equals"):
        assert predicted.equals(labels)
    else:
        assert predicted.dtype == labels.dtype
        assert not (predicted != labels).sum()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [X, csr_matrix(X)], ids=["dense", "sparse"])
def test_a_model_saves_and_explains(method, rows, tmp_path):
    labels = np.column_stack([Y, np.ones(len(Y)), np.zeros(len(Y))])
    fitted = method(stump()).fit(rows, labels)
    fitted.model_.save(tmp_path / "m.json")
    model = gw.load(tmp_path / "m.json")
    for new in (X, csr_matrix(X)):
        assert np.array_equal(model.predict_proba(new), fitted.predict_proba(rows))
        assert np.array_equal(model.predict(new), fitted.predict(rows))
    assert str(model) == str(fitted.model_)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict(rows), fitted.predict(rows))
    assert fitted.predict(rows)[:, 4].all()
    assert not fitted.predict(rows)[:, 5].any()
    explanation = model.explain(X[0])
    assert explanation.prediction == model.predict_labels(X[:1])[0]
    assert "Because" in str(explanation)
    assert not explanation.of(5).predicted
    json.dumps(explanation.to_dict())
    assert all("4" in reason for reason in reason_columns(model, X[:5])["reason"])


def test_a_label_is_never_given_the_reason_for_a_no():
    rows, tags = pl.DataFrame({"x": [0.0, 1.0, 2.0] * 9}), [["pet"], ["pet::cat"], ["car"]] * 9
    model = gw.BinaryRelevance(stump(3), threshold=0.5).fit(rows, tags).model_
    own, brought = reason_columns(model, rows[:2])["reason"]
    assert own.startswith("pet: x ")
    assert brought.startswith("pet: it is a parent of pet::cat | pet::cat: ")
    assert reason_columns(model.choosing(top_k=2), rows[:1])["reason"][0].startswith("car: it scores ")


def test_a_suggested_change_crosses_the_labels_own_threshold():
    frame = pl.DataFrame(X)
    model = gw.BinaryRelevance(stump(3), threshold=0.15).fit(frame, Y).model_
    for row in frame.head(8).to_dicts():
        reason = model.explain(row).of(0)
        assert (reason.explanation.prediction == "yes") == reason.predicted
        assert model.predict(row | reason.explanation.change.values)[0, 0] != reason.predicted


@pytest.mark.parametrize(
    "damage",
    [
        lambda body: body["members"].pop(),
        lambda body: body["members"].reverse(),
        lambda body: body["members"][0].update(labels=[9]),
        lambda body: body["members"][0].update(sets=[[], [], []]),
        lambda body: body["members"][0].pop("model"),
        lambda body: body["members"][0].update(model=body.copy() | {"members": []}),
        lambda body: body["thresholds"].update(by_label=[0.5]),
        lambda body: body["thresholds"].update(whole_sets=True),
        lambda body: body.update(kind="label-powerset"),
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    gw.ClassifierChain(stump(1), threshold=0.4).fit(X, Y).model_.save(tmp_path / "m.json")
    content = json.loads((tmp_path / "m.json").read_text())
    damage(content["model"])
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(ModelFileError):
        gw.load(tmp_path / "m.json")


def test_a_scikit_learn_pipeline_reads_the_data_as_it_is(tmp_path):
    texts = pd.Series(["red ball", "red tax", "tax vote", "ball game"] * 5)
    labels = [["sport"], ["money"], ["money", "politics"], ["sport"]] * 5
    fitted = gw.RAkEL(make_pipeline(CountVectorizer(), MultinomialNB()), subset_size=2).fit(texts, labels)
    assert fitted.predict(texts) == labels
    encoder = make_column_transformer((OneHotEncoder(), ["text"]), remainder="passthrough")
    frame = pd.DataFrame({"text": texts})
    assert (
        gw.ClassifierChain(make_pipeline(encoder, LinearSVC())).fit(frame, labels).score(frame, labels) == 1
    )
    with pytest.raises(OptionError, match="no form in the model file"):
        fitted.model_.save(tmp_path / "m.json")
    assert not list(tmp_path.iterdir())


def test_naive_bayes_reads_texts_inside_a_chain():
    texts, labels = ["the red ball is here", "a new tax was passed"] * 9, [["sport"], ["law", "money"]] * 9
    fitted = gw.ClassifierChain(gw.NaiveBayesClassifier()).fit(texts, labels)
    assert fitted.predict(["red ball", "new tax"]) == labels[:2]


def test_the_default_tree_finds_a_label_that_is_never_likelier_than_not():
    rows = np.repeat([[0.0], [1.0]], 200, axis=0)
    labels = [["rare"] if row >= 200 and row % 5 < 2 else [] for row in range(400)]
    assert gw.BinaryRelevance().fit(rows, labels).predict([[0], [1]]) == [[], ["rare"]]


def test_a_grid_search_reaches_the_member():
    search = GridSearchCV(
        gw.BinaryRelevance(stump()), {"estimator__max_depth": [1, 2]}, cv=gw.label_folds(Y, 2)
    )
    best = search.fit(X, Y).best_estimator_
    assert max(one.model.depth for one in best.model_.members) == search.best_params_["estimator__max_depth"]
    assert not hasattr(clone(best), "model_")


def test_a_fitted_threshold_beats_one_half_on_rare_labels():
    random = np.random.default_rng(0)
    rows = random.random((1200, 3))
    labels = random.random(rows.shape) < 0.45 * rows**4
    fitted, half = (
        gw.BinaryRelevance(stump(), threshold=cut).fit(rows[:600], labels[:600]) for cut in (None, 0.5)
    )
    assert fitted.model_.thresholds.fitted_on == "held-out"
    assert fitted.score(rows[600:], labels[600:]) > half.score(rows[600:], labels[600:]) + 0.1


def test_the_hierarchy_holds_in_every_answer():
    names = np.array(["a", "a/x", "b/y", "a/x/z"])
    labels = [names[row > 0].tolist() for row in Y]
    fitted = gw.BinaryRelevance(stump(), threshold="per-label").fit(X, labels)
    for said, grouped, ranking in zip(
        fitted.predict(X), fitted.predict(X, groups=True), fitted.rank(X), strict=True
    ):
        assert ("a/x/z" in said) <= ("a/x" in said) <= ("a" in said)
        assert grouped == said + ["b"] * ("b/y" in said)
        assert [one.label for one in ranking if one.label != "b/y"] == ["a", "a/x", "a/x/z"]
    assert {len(said) for said in fitted.model_.choosing(top_k=2).predict(X)} == {2}
    flat = gw.BinaryRelevance(stump(), hierarchy="none").fit(X, labels)
    assert any("a/x" in said and "a" not in said for said in flat.predict(X))


def test_the_measures_are_scikit_learns_in_batches_and_with_weights(monkeypatch):
    monkeypatch.setattr("glasswood.models.multilabel.base._SCORES_IN_A_BATCH", 200)
    fitted, weights = gw.BinaryRelevance(stump()).fit(X[:80], Y[:80]), np.arange(len(X)) % 3
    said, scores, weighted = fitted.predict(X), fitted.predict_proba(X), {"sample_weight": weights}
    expected = {
        "micro_f1": metrics.f1_score(Y, said, average="micro", **weighted),
        "macro_f1": metrics.f1_score(Y, said, average="macro", **weighted),
        "hamming_loss": metrics.hamming_loss(Y, said, **weighted),
        "subset_accuracy": metrics.accuracy_score(Y, said, **weighted),
        "precision_at_1": np.average(Y[np.arange(len(Y)), scores.argmax(axis=1)], weights=weights),
        "ndcg": metrics.ndcg_score(Y, scores, **weighted),
        "ranking_loss": metrics.label_ranking_loss(Y, scores, **weighted),
        "coverage": metrics.coverage_error(Y, scores, **weighted),
    }
    evaluation = fitted.evaluate(X, Y, weights)
    assert {name: evaluation.measures[name].value for name in expected} == pytest.approx(expected)
    constant = np.broadcast_to(Y[:80].mean(axis=0), Y.shape)
    assert evaluation.measures["ndcg"].baseline == pytest.approx(metrics.ndcg_score(Y, constant, **weighted))
    assert evaluation.scores[0].value == pytest.approx(expected["micro_f1"])


def test_the_interval_is_the_bootstraps():
    fitted = gw.BinaryRelevance(stump()).fit(X[:50], Y[:50])
    score, said = fitted.evaluate(X, Y).scores[0], fitted.predict(X)
    draws = np.random.default_rng(0).integers(len(X), size=(2000, len(X)))
    f1 = 2 * (said * Y).sum(axis=1)[draws].sum(axis=1) / (said + Y).sum(axis=1)[draws].sum(axis=1)
    assert [score.low, score.high] == pytest.approx(np.quantile(f1, [0.025, 0.975]), abs=0.01)


def test_a_label_that_training_never_saw_counts_as_missed():
    fitted = gw.BinaryRelevance(gw.ID3Classifier()).fit(SHELF, BOOKS)
    evaluation = fitted.evaluate(SHELF, [[*labels, "Art"] for labels in BOOKS])
    assert evaluation.unseen_labels == 4
    assert evaluation.measures["micro_recall"].value == pytest.approx(7 / 11)
    assert evaluation.measures["coverage"].value == 5


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (gw.BinaryRelevance(gw.TreeRegressor()), "wraps a classifier"),
        (gw.BinaryRelevance(LogisticRegression), "wraps a classifier"),
        (gw.BinaryRelevance(gw.BinaryRelevance()), "cannot be wrapped"),
        (gw.BinaryRelevance(threshold=2), "from 0 to 1"),
        (gw.BinaryRelevance(threshold=0.2, top_k=1), "Give one of them"),
        (gw.ClassifierChain(order=["x"]), "The order names 'x'"),
        (gw.RAkEL(subset_size=0), "1 or more"),
    ],
)
def test_impossible_options_are_refused(estimator, message):
    with pytest.raises(OptionError, match=message):
        estimator.fit(X, Y)
