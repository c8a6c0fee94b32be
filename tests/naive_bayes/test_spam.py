"""Naive Bayes on free text."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from support import ROOT

import glasswood as gw
from glasswood.errors import OptionError

NB = gw.NaiveBayesClassifier


def mail(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    own = {"spam": ["WIN", "cash", "prize", "now"], "ham": ["lunch", "Meeting", "notes", "ação"]}
    y = rng.choice(["spam", "ham"], n_rows).tolist()
    filler = [f"word{number}" for number in range(30)]
    return [", ".join(rng.choice(own[label] * 10 + filler, rng.integers(4, 12))) for label in y], y


@pytest.mark.parametrize(
    "contain", [list, np.array, pd.Series, pl.Series, lambda texts: pd.DataFrame({"body": texts})]
)
def test_texts_agree_with_scikit_learn(contain):
    (texts, y), new = mail(60), [*mail(10, 1)[0], "", "nothing known"]
    counter = CountVectorizer()
    expected = MultinomialNB().fit(counter.fit_transform(texts), y).predict_proba(counter.transform(new))
    assert NB().fit(contain(texts), y).predict_proba(contain(new)) == pytest.approx(expected)


def test_batches_of_texts_equal_one_fit():
    texts, y = mail(50)
    stepwise = NB()
    for start, stop in ((0, 1), (1, 20), (20, 50)):
        stepwise.partial_fit(texts[start:stop], y[start:stop])
    assert (stepwise.predict_proba(texts) == NB().fit(texts, y).predict_proba(texts)).all()


def test_text_without_spaces_and_blank_texts():
    texts = [
        "免费赢取现金大奖就在今天",
        "现金大奖免费领取不要错过",
        "明天上午九点开会讨论项目",
        "项目会议记录已经发给你了",
        None,
    ]
    fitted = NB().fit(pl.DataFrame({"body": texts}), ["spam", "spam", "ham", "ham", "ham"])
    assert fitted.predict(["免费现金", "开会", None]).tolist() == ["spam", "ham", "ham"]


def test_a_text_column_joins_the_others_and_stays_out_of_the_file(tmp_path):
    texts, y = mail(100)
    frame = pl.DataFrame({"body": texts, "hour": np.arange(100) % 24, "kind": y})
    frame = pl.concat([frame, frame.head(2).with_columns(pl.col("body").str.to_uppercase())])
    model = gw.train(frame, "kind", model="naive-bayes")
    assert model.training.evaluation.scores[0].value > 0.95
    model.save(tmp_path / "spam.json")
    assert texts[0][:20].lower() not in ((tmp_path / "spam.json").read_text() + model.report(frame)).lower()
    row, loaded = {"body": "Cash, cash for a lunch prize!", "hour": 3}, gw.load(tmp_path / "spam.json")
    assert loaded.predict(row).tolist() == ["spam"]
    assert 'body has "cash" 2 times' in str(loaded.explain(row))
    assert gw.reason_columns(loaded, row)["words"].to_list() == ["cash, prize"]


def test_other_learners_refuse_a_text_column():
    texts, y = mail(10)
    with pytest.raises(OptionError, match="naive-bayes"):
        gw.LinearClassifier(kinds={"body": "text"}).fit({"body": texts}, y)


def test_a_saved_filter_still_reads_the_same_words():
    model = gw.load(ROOT / "tests/models/saved/version-1/texts/naive-bayes.json")
    # The vocabulary has 6 words, spam 4 occurrences and ham 3: 3/10 × 2/10 against 1/9 × 1/9.
    assert model.predict_proba("WIN C++")[0, 1] == pytest.approx(0.06 / (0.06 + 1 / 81))


def test_the_model_says_whether_its_numbers_are_counts():
    counts, kinds = np.array([[3, 0], [2, 1], [0, 2], [1, 4]]), ["spam", "spam", "ham", "ham"]
    sparse, dense = (gw.NaiveBayesClassifier().fit(X, kinds).model_ for X in (csr_array(counts), counts))
    assert "word counts" in sparse.title and "word_counts=False" in sparse.training.notes[-1]
    assert "word counts" not in dense.title and "normal curve" in dense.text()


def test_a_model_of_text_says_why_it_has_no_summary():
    model = gw.NaiveBayesClassifier().fit(["win cash now", "lunch at noon"], ["spam", "ham"])
    with pytest.raises(gw.GlasswoodError, match="cannot mimic"):
        gw.summarise(model, {"text": ["win", "lunch"]})


def test_selecting_columns_keeps_the_text():
    model = gw.train(ROOT / "examples/messages.csv", "kind", model="naive-bayes", select=1, folds=0)
    assert [column.name for column in model.schema.columns] == ["message", "known_sender"]
