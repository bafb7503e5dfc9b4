"""Draw the choice share against the length of every card's lock, with intervals.

    pip install polars matplotlib
    python examples/lock_length.py scenarios/kingdom lock-length.png

It needs `reignsim` on the PATH.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl

KEY = "card.*.lockturn"


def sweep(scenario: str) -> pl.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "sweep"
        flags = ["--vary", f"{KEY}=0,2,4,8,16,32", "--metric", "choice_share", "--probes", "100k"]
        subprocess.run(["reignsim", "sweep", scenario, *flags, "--out", out], check=True)
        return pl.read_parquet(out / "sweep.parquet")


def draw(points: pl.DataFrame, picture: str) -> None:
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    errors = [points["value"] - points["value_low"], points["value_high"] - points["value"]]
    axes.errorbar(points[KEY], points["value"], yerr=errors, marker="o", capsize=3, color="#0072b2")
    axes.set(xlabel="lock on every card (turns)", ylabel="choice share", ylim=(0, 1))
    axes.set_title("Choice share under random play, with 95% intervals")
    figure.savefig(picture, dpi=150)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(sweep(sys.argv[1]), sys.argv[2])
