import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def rows():
    """Few distinct values in every column but `fine`, with blanks and a rare category."""

    def make(n_rows, seed=0):
        rng = np.random.default_rng(seed)
        a, b, fine = rng.integers(0, 12, n_rows) / 4, rng.integers(-3, 4, n_rows), rng.normal(size=n_rows)
        colour = rng.choice(["red", "green", "blue", "it's, rare"], n_rows, p=[0.4, 0.3, 0.299, 0.001])
        signal = a - 1.4 + (colour == "red") * b / 2 + rng.normal(size=n_rows) / 2
        return pl.DataFrame(
            {
                "a": pl.Series(np.where(rng.random(n_rows) < 0.1, np.nan, a)).fill_nan(None),
                "b": b,
                "colour": pl.Series(colour).scatter(np.flatnonzero(rng.random(n_rows) < 0.05), None),
                "fine": fine,
                "class": np.array(["low", "mid", "high"])[np.digitize(signal, [-0.5, 0.7])],
                "number": 1e6 + signal + 0.5,
                "tags": [
                    ["up"] * int(s > 0) + ["far"] * int(f > 1) + ["big"] * int(c > 1)
                    for s, f, c in zip(signal, fine, b, strict=True)
                ],
                "w": rng.integers(1, 4, n_rows),
            }
        )

    return make


@pytest.fixture
def save(tmp_path):
    """Writes a frame as a folder of files, cut at these rows."""

    def write(frame, cuts, suffix="parquet", name="data"):
        (folder := tmp_path / name).mkdir()
        for place, (start, stop) in enumerate(zip([0, *cuts], [*cuts, frame.height], strict=True)):
            getattr(frame[start:stop], f"write_{suffix}")(folder / f"part.{place}.{suffix}")
        return folder

    return write
