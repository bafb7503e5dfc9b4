import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal


def test_a_group_by_over_the_rows_gives_the_summary(reignsim, tmp_path):
    summary = reignsim("run", "scenarios/kingdom", "--reigns", "300k", "--probes", "2k", "--csv", "--out", tmp_path)
    frames = {path.stem: pl.read_parquet(path) for path in tmp_path.glob("*.parquet")}
    assert {"reigns", "cards", "endings", "lengths", "influence"} <= set(frames)
    for name, frame in frames.items():
        from_csv = pl.read_csv(tmp_path / f"{name}.csv", schema_overrides=frame.schema)
        assert_frame_equal(from_csv.select(pl.selectors.numeric()), frame.select(pl.selectors.numeric()))

    assert frames["reigns"]["policy"].unique(maintain_order=True).to_list() == list(summary["policies"])
    for (policy,), rows in frames["reigns"].group_by("policy"):
        figures = summary["policies"][policy]
        assert rows["reign"].to_list() == list(range(figures["reigns"]))
        assert (rows["dynasty"] == rows["reign"] // 5).all()
        assert rows["length"].mean() == pytest.approx(figures["length"]["mean"]["value"], rel=1e-12)
        assert rows["length"].sort()[rows.height // 2 - 1] == figures["length"]["p50"]
        shares = {name: count / rows.height for name, count in rows.group_by("ending").len().iter_rows()}
        assert shares == {name: share["value"] for name, share in figures["endings"].items() if share["value"]}
        last = dict(rows.group_by("last_card").len().iter_rows())
        assert last == {card: counts["last"] for card, counts in figures["cards"].items() if counts["last"]}


def test_the_researchers_example_draws_its_figure(tmp_path):
    picture = tmp_path / "figure.png"
    subprocess.run([sys.executable, "examples/lock_length.py", "scenarios/starter", picture], check=True)
    assert picture.read_bytes().startswith(b"\x89PNG")
