import numpy as np
import pandas as pd
import pytest


def _planted(seed, sizes, n_columns=3, apart=9.0):
    """Round groups, each this far from every other along some column, in columns of very different units."""
    random = np.random.default_rng(seed)
    corners = random.choice(3**n_columns, len(sizes), replace=False)
    centres = corners[:, None] // 3 ** np.arange(n_columns) % 3 * apart
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return (centres[y] + random.normal(size=(len(y), n_columns))) * 30.0 ** np.arange(n_columns), y


@pytest.fixture
def planted():
    return _planted


@pytest.fixture(scope="session")
def customers():
    """Three groups over every kind of column, with blanks, an identifier and a constant."""
    random = np.random.default_rng(0)
    y = random.permutation(np.repeat([0, 1, 2], [300, 150, 50]))
    noise = random.normal(size=(3, len(y)))
    plan = np.where(random.random(len(y)) < 0.9, y, random.integers(3, size=len(y)))
    frame = pd.DataFrame(
        {
            "customer_id": np.arange(len(y)) + 1000,
            "age": (np.array([25, 60, 60])[y] + 3 * noise[0]).round(),
            "spend": (np.array([100, 110, 300])[y] + 12 * noise[1]).round(2),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta((400 * y + 90 * noise[2]).round(), "D"),
            "plan": np.array(["it's basic", "<script>", "晴"], object)[plan],
            "size": pd.Categorical.from_codes(random.integers(3, size=len(y)), ["S", "M", "L"], ordered=True),
            "country": "PT",
        }
    )
    for name in ("age", "spend", "plan"):
        frame.loc[random.random(len(y)) < 0.08, name] = None
    return frame, y
