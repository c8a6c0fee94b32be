"""Grid files and logs, as users save them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import ROOT

from glasswood import agents
from glasswood.errors import DataError, DataWarning
from glasswood.explain import reason_columns

GRID, LOG = ROOT / "examples/grid.txt", ROOT / "examples/transitions.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_grid_reads_alike_however_it_was_saved(tmp_path, encoding):
    text = "# Each action may slip\n" + GRID.read_text().replace("slip: 0.2", "Slip = 0.2  # sideways")
    (path := tmp_path / "world.csv").write_bytes(text.replace("\n", "  \r\n").encode(encoding))
    expected = agents.train(GRID, "value-iteration").utilities
    assert agents.train(path, "value-iteration").utilities == pytest.approx(expected)


@pytest.mark.parametrize(
    ("reward", "deviation"), [("normal(5, 2)", 2), ("uniform(2, 8)", 3**0.5), ("1 or 9", 4), ("5", 0)]
)
def test_random_rewards_have_their_mean_and_spread(reward, deviation):
    agent = agents.train(f"G: {reward} end\nSG", "value-iteration")
    returns = agents.evaluate(agent, episodes=10_000).table
    assert agent.utilities[0] == pytest.approx(5) and returns.mean == pytest.approx(5, abs=0.15)
    assert 100 * returns.standard_error == pytest.approx(deviation, rel=0.05)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("S..\n..\n..G", "line 2: This row has 2 cells"),
        ("S.Q\n..G", "line 1: The cell 'Q' has no reward"),
        ("#####\n#S G#\n#####", "line 2: .* is not a cell"),
        ("slip: 2\nS.G", "line 1: slip must be"),
        ("wind: 2\nS.G", "no setting 'wind'"),
        ("G: lots\nS.G", "'lots' is not a reward"),
        ("G: 1e999\nS.G", "is not a reward"),
        ("slip: 0.1\n", "There is no map"),
        ("#G#\n###", "no cell to start in"),
    ],
)
def test_a_faulty_grid_is_explained(text, words):
    with pytest.raises(DataError, match=words):
        agents.train(text)


@pytest.mark.parametrize(
    "text",
    [
        "# 4x3\n#aG\nS..",
        "# GRID WORLD\n#\ta\tG\nS\t.\t.",
        "#aG # an action ends here\nS.. # start",
        "#note\n#aG\nS..",
    ],
)
def test_comments_are_told_from_rows(tmp_path, text):
    (path := tmp_path / "grid.txt").write_text(f"{text}\n#aa\na: 0 # no reward\n")
    assert agents.train(path, "value-iteration").environment.layout == ("#aG", "S..", "#aa")


@pytest.mark.parametrize(("text", "words"), [("slip 0.2\nS.G", "needs a colon"), ("..g\nS..", "cell 'g'")])
def test_a_typo_on_the_first_line_does_not_make_a_grid_a_log(tmp_path, text, words):
    (path := tmp_path / "grid.txt").write_text(text)
    with pytest.raises(DataError, match=f"line 1: .*{words}"):
        agents.train(path)


def test_truncation_is_no_way_out_of_a_costly_task():
    rows = [("a", "on", -1, "b", 0, 0), ("b", "on", -1, "goal", 1, 0), ("a", "stray", -1, "c", 0, 1)]
    assert agents.train(rows).act("a") == "on"


def test_a_state_may_be_a_vector(tmp_path):
    rows = [(np.array([0.5, 1]), 0, 1, np.array([0.5, 2]), False), (np.array([0.5, 2]), 1, 4, None, True)]
    frame = pd.DataFrame(rows, columns=["state", "action", "reward", "next_state", "is_terminal"])
    frame.to_csv(tmp_path / "log.csv")
    for source in (rows, frame, tmp_path / "log.csv"):
        agent = agents.train(source, gamma=0.5)
        assert agent.table.utilities == pytest.approx([3, 4]) and agent.act((0.5, 2)) == 1


def test_a_rules_evidence_is_its_agreement_with_the_table():
    agent = agents.train("G: 1 end\n.G..\n", "value-iteration", max_leaves=1)
    (rule,) = agent.rules()
    assert (rule.support, rule.confidence) == (3, 2 / 3)
    explanation = agent.explain({"row": 0, "column": 2})
    assert "a best action in 2 of 3 states" in str(explanation) and explanation.to_dict()["support"] == 3
    assert reason_columns(agent, {"row": [0], "column": [2]})["support"].to_list() == [3]
    assert "rows" not in f"{explanation}{agents.train(GRID, 'value-iteration')}"


def test_an_agent_from_a_log_does_well_in_the_real_grid():
    best = agents.train(GRID, "value-iteration").returns.table.mean
    for method in (None, "q-learning", "sarsa"):
        agent = agents.train(LOG, method, **({"moves": 500_000} if method else {}))
        assert agents.evaluate(agent, GRID, episodes=2000).tree.mean >= 0.9 * best
        assert "likely to be too high" in str(agent)


def test_a_log_reads_alike_in_any_form(tmp_path):
    frame, expected = pl.read_csv(LOG, infer_schema_length=None), agents.train(LOG).to_frame()
    renamed = frame.rename({"next_row": "Row Next", "next_column": "column'", "reward": "Reward"})
    renamed.write_csv(tmp_path / "log.txt", separator=";", decimal_comma=True)
    frame.write_parquet(tmp_path / "log")
    for source in (tmp_path / "log.txt", tmp_path / "log", frame, pd.read_csv(LOG), frame.to_dicts()):
        assert agents.train(source).to_frame().equals(expected)


def test_adp_solves_the_counts():
    rows = [("a", "go", 0, "b", False)] * 3 + [("a", "go", 4, "a", False), ("b", "go", 10, "END", True)]
    agent = agents.train(rows, gamma=0.5)
    # U(a) = 1 + 0.5 (3/4 × 10 + 1/4 U(a))
    assert agent.utilities == pytest.approx([4.75 / 0.875, 10]) and agent.act("a") == "go"


@pytest.mark.parametrize(
    ("flags", "utility"),
    [
        ({"terminated": "yes"}, 1),
        ({"done": 1, "truncated": 1}, 2),
        ({"dones": 1, "TimeLimit.truncated": 1}, 2),
    ],
)
def test_a_log_tells_termination_from_truncation(flags, utility):
    row = {"state": "a", "action": "stay", "reward": 1, "next_state": "a"}
    assert agents.train([row | flags], gamma=0.5).utilities == pytest.approx([utility])


@pytest.mark.parametrize("method", ["adp", "q-learning", "td", "classifier-system"])
def test_an_action_that_the_log_never_took_is_not_chosen(method):
    rows = [("a", "pay", -5, "b", False), ("b", "beg", -5, "a", True)]
    agent = agents.train(rows, method, **({} if method == "adp" else {"moves": 2000}))
    assert (agent.act("a"), agent.act("b")) == ("pay", "beg")
    assert agent.predict({"state": ["a", "b"]}).tolist() == ["pay", "beg"]


@pytest.mark.parametrize("ending", ["", "end"])
def test_a_missing_next_state_marks_an_end(tmp_path, ending):
    (path := tmp_path / "log.csv").write_text(f"s,a,r,next_s\n1,x,0,2\n2,x,0,3\n2,y,0,1\n3,x,8,{ending}\n")
    assert agents.train(path, gamma=0.5).table.utilities == pytest.approx([2, 4, 8])


def test_a_log_with_continuous_states_is_binned():
    random = np.random.default_rng(0)
    heat, action = random.normal(20, 5, 4000), random.choice(["on", "off"], 4000)
    after = heat + np.where(action == "on", 1, -1)
    agent = agents.train({"heat": heat, "action": action, "reward": -abs(after - 20), "next_heat": after})
    assert agent.predict({"heat": [12.0, 28.0]}).tolist() == ["on", "off"] and agent.act([12.0]) == "on"


def test_rows_with_blanks_are_left_out_and_counted(tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "state,action,reward,next_state\na,x,1,b\nb,x,,a\nb,,1,a\nb,y,1,a\n"
    )
    assert "Left out 2 rows with a blank, the first on line 3." in agents.train(path).training.notes
    with pytest.warns(DataWarning, match="Left out 2 rows"):
        agents.train(pd.read_csv(path))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("state,action,next_state\na,x,b\n", "no column 'reward'"),
        ("state,action,reward\na,x,1\n", "the state and the next state"),
        ("state,action,reward,next_state\n", "no rows"),
        ("state,action,reward,next_state,done\na,x,1,a,no\na,x,1,a,maybe\n", "line 3: 'done' must be true"),
    ],
)
def test_a_faulty_log_is_explained(tmp_path, text, words):
    (path := tmp_path / "log.csv").write_text(text)
    with pytest.raises(DataError, match=words):
        agents.train(path)
