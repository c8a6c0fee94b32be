"""A column of texts becomes labels unasked only on strong evidence."""

import pytest

import glasswood as gw

TAGS = ["a", "b", "a|b", "b|c", "a|c"]


def target_of(values, **settings):
    data = {"x": list(range(len(values))) * 4, "y": values * 4}
    return gw.train(data, "y", folds=0, **settings).schema.target


@pytest.mark.parametrize(
    "values",
    [
        ["yes", "no", "yes|no answer"],
        ["R&D", "Sales", "R&D; Sales", "Sales; R&D"],
        ["R&D", "R&D; Sales", "R&D; Legal", "R&D; Support"],
        ["Smith", "Smith, John", "Jones, John", "Jones, Smith", "John, Jones"],
        ["Home", "Home|Garden", "Home|Garden|Tools", "Home|Other", "Toys|Other", "Toys"],
        ["a|b", "b|c", "a|c"],
        ["[0, 10]", "[10, 20]", "[20]"],
    ],
)
def test_classes_that_hold_a_separator_stay_classes(values):
    assert sorted(target_of(values).classes) == sorted(values)


@pytest.mark.parametrize(
    "values", [TAGS, [text.replace("|", "; ") for text in TAGS], [str(text.split("|")) for text in TAGS]]
)
def test_members_that_mix_freely_are_labels(values):
    target = target_of(values)
    assert (target.task, target.classes) == ("multilabel", ("a", "b", "c"))


@pytest.mark.parametrize("settings", [{"task": "classification"}, {"model": "tree"}])
def test_a_task_or_a_model_keeps_the_classes(settings):
    assert sorted(target_of(TAGS, **settings).classes) == sorted(TAGS)


def test_weak_evidence_names_the_option_that_settles_it():
    data = {"x": [1, 2, 3] * 4, "y": ["a", "b", "a|b"] * 4}
    assert any("--task multilabel" in note for note in gw.train(data, "y", folds=0).training.notes)
    assert gw.train(data, "y", folds=0, task="multilabel").schema.target.classes == ("a", "b")
