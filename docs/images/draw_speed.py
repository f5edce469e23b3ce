"""Draw speed.png from the 9×9 kernel's table in docs/reference/performance.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure

HERE = Path(__file__).parent
ROW = re.compile(r"^\| (.+?) \|(?:[^|\n]+\|){3} ([\d.]+)× \| ([\d.]+)× \|$", re.MULTILINE)


def main() -> None:
    rows = ROW.findall((HERE.parent / "reference/performance.md").read_text())[::-1]
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    for column, (name, colour) in enumerate((("AVX-512", "#1d5fc2"), ("AVX2 only", "#8fb8ea")), 1):
        places = [number + 0.57 - 0.38 * column for number in range(len(rows))]
        bars = axes.barh(
            places, [float(row[column]) for row in rows], 0.36, color=colour, label=name
        )
        axes.bar_label(bars, fmt="%.1f×", padding=3, fontsize=8)
    axes.axvline(1, color="#333333", linewidth=1, linestyle=":")
    axes.set_yticks(range(len(rows)), [row[0].replace("`", "") for row in rows])
    axes.set_xlabel("Speed on one core, as a multiple of the faster of tdoku and Schoku")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.legend(frameon=False, loc="center right")
    figure.savefig(HERE / "speed.png", dpi=130)


if __name__ == "__main__":
    main()
