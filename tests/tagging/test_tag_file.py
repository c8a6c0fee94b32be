import base64
import json

import numpy as np
import pytest
from support import ROOT
from tag_cases import documents

import glasswood as gw
from glasswood.errors import ModelFileError
from glasswood.learn.tagging.online import learned

SAVED = ROOT / "tests/models/saved/version-1/tagging"


def arrays_in(body):
    pending, found = [body], []
    while pending:
        one = pending.pop()
        if isinstance(one, dict) and "data" in one:
            found.append(one)
        elif isinstance(one, dict | list):
            pending += one.values() if isinstance(one, dict) else one
    return found


def test_a_saved_tagger_suggests_as_it_did():
    model = gw.load(SAVED / "tagger.json")
    for text, expected in json.loads((SAVED / "suggestions.json").read_text("utf-8")).items():
        assert {one.tag: one.score for one in model.suggest([text], 3)[0]} == pytest.approx(
            expected, abs=1e-5
        )


@pytest.mark.parametrize("damage", ["cut", "ones", "shifted"])
def test_a_damaged_array_is_refused_or_harmless(model, tmp_path, damage):
    path, n_refused = tmp_path / "tags.json", 0
    learned(model, *documents(5)).save(path)
    file = json.loads(path.read_text())
    for array in (arrays := arrays_in(file["model"])):
        sound = array["data"]
        data = np.frombuffer(base64.b64decode(sound), np.uint8)
        damaged = {"cut": data[:-1], "ones": np.full_like(data, 255), "shifted": np.roll(data, 1)}[damage]
        array["data"] = base64.b64encode(damaged.tobytes()).decode()
        path.write_text(json.dumps(file))
        array["data"] = sound
        try:
            loaded = gw.load(path)
        except ModelFileError:
            n_refused += 1
        else:
            assert all(0 <= one.score <= 1 for one in loaded.suggest(["yeast and tea"], reasons=True)[0])
    assert n_refused == len(arrays) or (damage == "shifted" and n_refused)


def test_the_file_does_not_keep_the_order_of_a_documents_words(tmp_path):
    files = []
    for text in ("alice owes bob money", "money bob owes alice"):
        gw.Tagger("fast").fit([text, "green tea"], [["a"], ["b"]]).model_.save(tmp_path / "tags.json")
        files.append(json.loads((tmp_path / "tags.json").read_text())["model"]["keys"])
    assert files[0] == files[1]
