import pytest
from tag_cases import TOPICS, documents, score_of, share_exact

import glasswood as gw
from glasswood.evaluate.tagging.drift import drift_of
from glasswood.learn.tagging.online import learned

NEW = {"t-42": "espresso grinder crema barista latte roast"}


def rotated(count, seed):
    """Each tag now has the words of the next."""
    names = list(TOPICS)
    return documents(count, seed, dict(zip(names, map(TOPICS.get, names[1:] + names[:1]), strict=True)))


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_new_tag_is_learned_from_its_documents_alone(model, one_by_one):
    texts, tags = documents(10, 1, NEW, 1)
    after = model
    for some in (
        zip([[text] for text in texts], [[own] for own in tags], strict=True)
        if one_by_one
        else [(texts, tags)]
    ):
        after = learned(after, *some)
    assert after.tags == (*model.tags, "t-42") and drift_of(after).new_tags == ["t-42"]
    assert share_exact(after, *documents(50, 2, NEW, 1)) > 0.85
    assert share_exact(after, *documents(100, 3)) > 0.93
    assert set(after.top_words()["t-42"][:3]) <= set(NEW["t-42"].split())


def test_the_old_model_is_untouched_and_a_saved_one_goes_on_alike(model, tmp_path):
    model.save(tmp_path / "before.json")
    first = learned(model, *documents(30, 1, TOPICS | NEW), forget=100)
    model.save(tmp_path / "after.json")
    assert (tmp_path / "before.json").read_bytes() == (tmp_path / "after.json").read_bytes()
    first.save(tmp_path / "first.json")
    for name, start in (("kept", first), ("loaded", gw.load(tmp_path / "first.json"))):
        learned(start, *rotated(20, 2)).save(tmp_path / f"{name}.json")
    assert (tmp_path / "kept.json").read_bytes() == (tmp_path / "loaded.json").read_bytes()


def test_feedback_moves_only_the_tags_that_it_names(model):
    text = "yeast dough salmon fillet kettle steep"
    after = learned(model, [text], [["wine"]], rejected=[["bread", "never seen"]])
    assert after.tags == model.tags
    assert score_of(after, text, "wine") > score_of(model, text, "wine")
    assert score_of(after, text, "bread") < score_of(model, text, "bread")
    fish = [model.tags.index("fish")]
    assert (after.scorer.weights[: len(model.lexicon)][:, fish] != model.scorer.weights[:, fish]).nnz == 0
    assert learned(model, [text], [[]], rejected=[[]]).scorer.weights.nnz == model.scorer.weights.nnz
    with pytest.raises(gw.GlasswoodError, match="both has and rejects"):
        learned(model, [text], [["tea"]], rejected=[["tea"]])


def test_it_recovers_when_the_tags_change_and_sooner_if_it_forgets(model):
    test = rotated(300, 9)
    assert share_exact(model, *test) < 0.05
    early = [share_exact(learned(model, *rotated(40, 1), forget=forget), *test) for forget in (None, 20)]
    assert early[0] < early[1]
    assert share_exact(learned(model, *rotated(600, 1)), *test) > 0.9


def test_forgetting_halves_old_evidence(model):
    others = {tag: words for tag, words in TOPICS.items() if tag != "wine"}
    after, wine = learned(model, *documents(100, 1, others), forget=100), model.tags.index("wine")
    assert after.usage.counts[wine] == pytest.approx(model.usage.counts[wine] / 2)
    long_after = learned(after, *documents(600, 2, others), forget=100)
    assert long_after.predict([TOPICS["wine"]]) == [[]]


def test_drift_is_reported_by_kind_and_not_for_a_steady_stream(model):
    assert drift_of(model) is None
    assert not any(drift_of(learned(model, *documents(200, seed))).detected for seed in range(1, 6))
    accuracy = drift_of(learned(model, *rotated(200, 1)))
    assert accuracy.accuracy.drifted and not accuracy.frequency and "Accuracy drifted" in str(accuracy)
    texts, tags = documents(300, 1)
    frequency = drift_of(
        learned(
            model,
            *zip(*[pair for pair in zip(texts, tags, strict=True) if "tea" not in pair[1]], strict=True),
        )
    )
    assert (frequency.frequency[0].tag, frequency.frequency[0].now) == ("tea", 0)
    paired = [sorted({*own, "wine"}) if "fish" in own else own for own in tags]
    shift = drift_of(learned(model, texts, paired)).cooccurrence[0]
    assert {shift.tag, shift.given} == {"fish", "wine"} and shift.now > 3 * shift.before


def test_single_documents_add_up_to_a_window(model):
    for text, own in zip(*rotated(30, 1), strict=True):
        model = learned(model, [text], [own])
    assert drift_of(model).n_documents == 30 and drift_of(model).accuracy.drifted


def test_partial_fit_can_start_from_nothing():
    tagger, (texts, tags) = gw.Tagger(), documents(400)
    for start in range(0, 400, 5):
        tagger.partial_fit(texts[start : start + 5], tags[start : start + 5])
    assert tagger.score(*documents(100, 1)) > 0.95 and tagger.model_.training.n_rows == 400


@pytest.mark.parametrize("forget", [0, 0.5, True, "soon", float("nan")])
def test_forget_is_a_half_life(model, forget):
    with pytest.raises(gw.GlasswoodError, match="half-life"):
        learned(model, ["tea"], [["tea"]], forget=forget)
