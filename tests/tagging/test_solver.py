import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from sklearn.svm import LinearSVC
from tag_cases import documents, share_exact

import glasswood as gw
from glasswood.learn.tagging import negatives
from glasswood.learn.tagging.linear import lanes, solved
from glasswood.learn.tagging.others import _MOST_BACKGROUND, _naive_bayes
from glasswood.models.tagging.rows import rows_of
from glasswood.models.tagging.scorers import LOG_ODDS_A_MARGIN, LinearScorer


def sparse(shape, density, seed):
    return random_array(shape, density=density, rng=seed, format="csr", dtype=np.float32)


def test_each_lane_is_liblinears_machine_on_scaled_features():
    random, X = np.random.default_rng(0), sparse((120, 30), 0.2, 0)
    signs, scales = lanes(120), lanes(30)
    signs[:], scales[:] = np.sign(X @ random.normal(size=(30, 16)) + 0.01), random.uniform(0.2, 2, (30, 16))
    signs[:40, 1] = 0
    weights = solved(rows_of(X), signs, lanes(120), scales, 200, 0)
    for lane in range(3):
        root, rows = np.sqrt(scales[:, lane]), signs[:, lane] != 0
        peer = LinearSVC(fit_intercept=False, tol=1e-8).fit(X.toarray()[rows] * root, signs[rows, lane])
        assert weights[:, lane] == pytest.approx(peer.coef_[0] * root, abs=0.05)


def test_margins_are_the_product_whatever_the_batch():
    X, scorer = sparse((300, 40), 0.3, 1), LinearScorer(sparse((40, 25), 0.4, 2), np.ones(25, np.float32))
    margins = scorer.margins(X)
    assert np.allclose(margins, (X @ scorer.weights).toarray() + 1)
    assert np.array_equal(margins[:5], scorer.margins(X[:5]))
    assert np.allclose(scorer.contributions(X[:1], np.arange(25)).sum(axis=0) + 1, margins[0])


def test_sparse_naive_bayes_equals_the_dense_formula():
    X, Y = sparse((80, 20), 0.3, 3), csr_array((sparse((80, 4), 0.1, 4) > 0).astype(np.int32))
    background = X.sum(axis=0)
    counts = (X.T @ Y).toarray() + background[:, None] * _MOST_BACKGROUND
    ratios = np.log(counts / counts.sum(axis=0)) - np.log(background / background.sum())[:, None]
    expected = X @ ratios + np.log((Y.sum(axis=0) + 0.5) / 81)
    assert np.allclose(_naive_bayes(X, Y).margins(X) * LOG_ODDS_A_MARGIN, expected, atol=0.01)


def test_a_sample_of_negatives_is_enough(monkeypatch):
    for name, value in (
        ("_ENTRIES_FOR_ALL_BLOCKS", 1),
        ("_ENTRIES_FOR_NEGATIVES", 1),
        ("_LEAST_NEGATIVES", 200),
    ):
        monkeypatch.setattr(negatives, name, value)
    topics = {f"t{tag}": " ".join(f"{word}x{tag}" for word in range(5)) for tag in range(100)}
    tagger = gw.Tagger("fast").fit(*documents(1500, topics=topics))
    assert share_exact(tagger, *documents(200, 1, topics)) > 0.95
