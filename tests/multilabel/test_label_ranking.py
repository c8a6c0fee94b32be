"""The hierarchy, thresholds, folds and metrics, against naive versions."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import f1_score, ndcg_score

from glasswood.data.hierarchies import links_of
from glasswood.data.labels.links import links_in_names
from glasswood.errors import DataError
from glasswood.evaluate.multilabel import metrics
from glasswood.evaluate.multilabel.stratify import stratify
from glasswood.learn.multilabel.thresholds import ScoreTally
from glasswood.models.multilabel.hierarchy import Hierarchy
from glasswood.models.multilabel.thresholds import Thresholds

NAMES = ["a/b/c", "a", "x::y", "a/d", "plain"]
TREE = Hierarchy(NAMES, links_in_names(NAMES))


def sparse(rows):
    return csr_array(np.array(rows, np.int32))


def test_a_child_brings_only_parents_that_are_labels():
    assert TREE.groups == ("a/b", "x")
    child = sparse([[1, 0, 1, 0, 0]])
    assert TREE.closed(child).toarray().tolist() == [[1, 1, 1, 0, 0]]
    assert TREE.closed(child, groups=True).toarray().tolist() == [[1, 1, 1, 0, 0, 1, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_a_child_never_outranks_its_parent(seed):
    random = np.random.default_rng(seed)
    names = [f"n{at}" for at in random.permutation(30)]
    links = tuple((f"n{random.integers(child)}", f"n{child}") for child in [*range(1, 30), *range(20, 30)])
    hierarchy, raw = Hierarchy(names, links), random.integers(0, 4, (20, 30)) / 4
    scores = hierarchy.raised(raw)
    assert np.array_equal(hierarchy.raised(csr_array(raw)).toarray(), scores)
    ranked = hierarchy.ranked(scores)
    assert np.array_equal(hierarchy.ranked(scores, 3), ranked[:, :3])
    ranks = np.argsort(ranked, axis=1)
    for parent, child in links:
        assert (ranks[:, names.index(parent)] < ranks[:, names.index(child)]).all()
    leaves = [at for at, name in enumerate(names) if name not in dict(links)]
    assert np.array_equal(scores[:, leaves], raw[:, leaves])


@pytest.mark.parametrize(
    "text",
    [
        "animal,cat\nanimal,dog\n",
        "animal cat\nanimal dog\n",
        "parent\tchild\nanimal\tCat\nanimal\tdog\n",
        "label;parent\nanimal;\ncat;animal\ndog;animal\n",
    ],
)
def test_a_parent_child_file(tmp_path, text):
    (tmp_path / "tree.txt").write_text(text)
    assert links_of(tmp_path / "tree.txt", ["cat", "dog"]) == (("animal", "cat"), ("animal", "dog"))


def test_a_circle_or_a_strange_hierarchy_is_refused():
    with pytest.raises(DataError, match="circle"):
        links_of([("a", "b"), ("b", "a")], ["a", "b"])
    with pytest.raises(DataError, match="none of the labels"):
        links_of({"x": ["y"]}, ["a", "b"])


@pytest.mark.parametrize("seed", range(4))
def test_the_fitted_threshold_is_nearly_the_best(seed):
    random = np.random.default_rng(seed)
    scores = random.random((400, 8)) ** 6
    truth, flat = random.random(scores.shape) < scores, Hierarchy(range(8))
    whole, parts = ScoreTally(8), ScoreTally(8)
    whole.add(scores, truth)
    for rows in np.array_split(np.arange(400), 3):
        parts.add(csr_array(scores[rows]), sparse(truth[rows]))
    thresholds, f1 = whole.fitted("held-out")
    assert parts.fitted("held-out")[0] == thresholds
    assert f1 == pytest.approx(f1_score(truth, thresholds.chosen(scores, flat), average="micro"))
    assert f1 >= 0.98 * max(f1_score(truth, scores >= cut / 20, average="micro") for cut in range(1, 20))


def test_each_label_can_have_its_own_threshold():
    truth = np.random.default_rng(0).random((200, 2)) < 0.4
    scores = np.where(truth, [0.9, 0.2], [0.4, 0.05])
    tally = ScoreTally(2, per_label=True)
    tally.add(scores, truth)
    assert np.array_equal(scores >= tally.fitted("held-out")[0].by_label, truth)


def test_top_k_and_at_least_one():
    scores, flat = np.array([[0.1, 0.3, 0.2], [0, 0, 0]]), Hierarchy("abc")
    assert Thresholds(at_least_one=True).chosen(scores, flat).tolist() == [[0, 1, 0], [0, 0, 0]]
    assert Thresholds(top_k=2).chosen(scores, flat).tolist() == [[0, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize("seed", range(4))
def test_folds_share_out_every_label(seed):
    labels = np.random.default_rng(seed).random((503, 20)) < np.geomspace(0.01, 0.4, 20)
    fold_of = stratify(sparse(labels), np.full(5, 0.2), seed)
    assert np.ptp(np.bincount(fold_of)) <= 1
    counts = np.array([labels[fold_of == fold].sum(axis=0) for fold in range(5)])
    assert np.ptp(counts[:, :8], axis=0).max() <= 2
    at_random = np.array([labels[fold::5].sum(axis=0) for fold in range(5)])
    assert counts.std(axis=0).mean() < at_random.std(axis=0).mean() / 2
    assert np.array_equal(fold_of, stratify(sparse(labels), np.full(5, 0.2), seed))
    assert not np.array_equal(fold_of, stratify(sparse(labels), np.full(5, 0.2), seed + 1))


def test_measures_by_hand():
    truth, chosen = sparse([[1, 1, 0, 0, 0], [0, 0, 1, 0, 0]]), sparse([[0, 1, 0, 1, 0], [0, 0, 1, 0, 0]])
    measures = metrics.set_measures(truth, chosen)
    expected = {"micro_f1": 2 / 3, "macro_f1": 0.4, "example_f1": 0.75, "subset_accuracy": 0.5}
    assert {name: measures[name] for name in expected} == pytest.approx(expected)
    assert measures["hamming_loss"] == 0.2
    # True: a/b/c, a/b, a, x::y, x. Predicted: a/d, a, x::y, x.
    assert metrics.hierarchical_f1(truth, chosen, TREE) == pytest.approx(2 * 3 / (5 + 4))
    assert metrics.precision_at(truth, np.array([[1, 3], [2, -1]]), 2) == 0.5
    assert metrics.set_measures(sparse([[1], [0]]), sparse([[1], [1]]))["hamming_loss"] == 0.5


def test_ndcg_of_a_short_ranking_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, scores = random.random((50, 9)) < 0.3, random.random((50, 9))
    ours = metrics.ndcg_at(sparse(truth), np.argsort(-scores), 3)
    assert ours == pytest.approx(ndcg_score(truth, scores, k=3))
