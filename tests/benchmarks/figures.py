"""The paper's figures, drawn from our results."""

import importlib.util
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from tests.benchmarks.harness import Run

Curve = Mapping[float, Sequence[float]]  # The draws at each x.


def can_draw(run: Run) -> bool:
    if run.quick:
        return False
    if importlib.util.find_spec("matplotlib") is None:
        run.note("No figure: it needs the package matplotlib (the `benchmarks` extra).")
        return False
    return True


@contextmanager
def _figure(run: Run, name: str, size: tuple[float, float]) -> Iterator[Any]:
    from matplotlib.figure import Figure

    figure = Figure(size, layout="constrained")
    yield figure
    figure.savefig(run.out / f"{name}.png", dpi=110)
    run.note(f"Figure: {name}.png")


def curves(
    run: Run, name: str, panels: Mapping[str, Mapping[str, Curve]], x_label: str, y_label: str
) -> None:
    """One panel for each title. A curve keeps its colour in all of them."""
    if not can_draw(run):
        return
    with _figure(run, name, (2.4 + 3.4 * len(panels), 3.7)) as figure:
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        legend = dict.fromkeys(label for panel in panels.values() for label in panel)
        for axes, (title, panel) in zip(row, panels.items(), strict=True):
            for label, curve in panel.items():
                means = [np.mean(draws) for draws in curve.values()]
                spreads = [np.std(draws, ddof=min(len(draws) - 1, 1)) for draws in curve.values()]
                style = {
                    "color": f"C{list(legend).index(label)}",
                    "marker": "o",
                    "markersize": 4,
                    "capsize": 2,
                }
                legend[label] = axes.errorbar(list(curve), means, spreads, elinewidth=0.7, **style)
            axes.set(title=title, xlabel=x_label, xticks=list(curve), ylim=(0, 102))
            axes.grid(alpha=0.3)
            axes.spines[["top", "right"]].set_visible(False)
        row[0].set_ylabel(y_label)
        figure.legend(legend.values(), legend, loc="outside right center", frameon=False)


def success_maps(
    run: Run, name: str, panels: Mapping[tuple[str, str], Mapping[tuple[int, int], float]]
) -> None:
    """One grid of percentages for each pair of axis labels."""
    if not can_draw(run):
        return
    with _figure(run, name, (4.2 * len(panels), 3.8)) as figure:
        for axes, (labels, cells) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
            columns, rows = (sorted(set(values)) for values in zip(*cells, strict=True))
            grid = np.array([[cells[x, y] for x in columns] for y in rows])
            axes.imshow(grid, "Greens", vmin=0, vmax=115, origin="lower", aspect="auto")
            for (y, x), rate in np.ndenumerate(grid):
                axes.text(x, y, f"{rate:.0f}", ha="center", va="center", color="w" if rate > 60 else "k")
            axes.set_xticks(range(len(columns)), columns)
            axes.set_yticks(range(len(rows)), rows)
            axes.set(xlabel=labels[0], ylabel=labels[1], title="Trials that succeed, %")


def averages(run: Run, name: str, strips: Mapping[str, Sequence[np.ndarray]]) -> None:
    """Each strip of grey images under its title."""
    if not can_draw(run):
        return
    pictures = {title: np.hstack(list(images)) for title, images in strips.items()}
    height = sum(9 * picture.shape[0] / picture.shape[1] + 0.4 for picture in pictures.values())
    with _figure(run, name, (9, height)) as figure:
        for axes, (title, picture) in zip(figure.subplots(len(pictures)), pictures.items(), strict=True):
            axes.imshow(picture, "gray", vmin=0, vmax=255, interpolation="lanczos")
            axes.set_title(title, loc="left")
            axes.set_axis_off()
