"""A picture of the tree of bins."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mglex_core.arrays import Floats
from mglex_core.errors import StrPath
from mglex_core.metagenome.model.tree import Tree
from mglex_core.pages import FAINT, INK, LEFT, MUTED, ORANGE, TOP, pdf_report, shortened
from mglex_core.parallel import slices

_BINS_PER_PAGE, _FEWEST_ROWS = 56, 16
_ALIKE = 0.5
_TICKS = (1, 0.9, 0.5, 0.1, 0.01, 1e-4, 1e-8, 1e-16, 1e-32, 1e-64, 1e-128)
_CAPTION = (
    "Bins that join far to the right are alike: swapping their parameters costs their contigs little. "
    f"Orange branches join at a similarity of {_ALIKE:.0%} or more, as strains of a species or parts of one "
    "genome do. The tree is by average linkage, and is no phylogeny."
)


def write_tree_picture(path: StrPath, tree: Tree) -> None:
    """A tall tree runs on over several pages."""
    leaves = _leaf_order(tree)
    x, y = np.sqrt(tree.distances), np.zeros(len(tree.distances))
    y[leaves] = np.arange(len(leaves))
    forks = np.zeros((len(tree.joins), 4, 2))
    for node, (upper, lower) in enumerate(tree.joins, len(leaves)):
        y[node] = (y[upper] + y[lower]) / 2
        forks[node - len(leaves)] = np.c_[x[[upper, node, node, lower]], y[[upper, upper, lower, lower]]]
    pages = max(1, -(-len(leaves) // _BINS_PER_PAGE))
    rows = max(-(-len(leaves) // pages), _FEWEST_ROWS)
    with pdf_report(path, "Similarity of bins") as report:
        for part in slices(len(leaves), rows) or [slice(0, 0)]:
            title = f": {part.start + 1} to {part.stop} of {len(leaves):,}" if pages > 1 else ""
            page = report.page(f"Similarity of bins{title}", _CAPTION)
            axes = page.add_axes((LEFT, 0.09, 0.6, TOP - 0.07))
            _draw_scale(axes, max(1.03 * x.max(initial=0), 1))
            axes.set_ylim(part.start + rows - 0.5, part.start - 0.5)
            _draw_forks(axes, forks[(forks[:, 0, 1] < part.stop) & (forks[:, 3, 1] > part.start - 1)])
            for row, leaf in enumerate(leaves[part], part.start):
                name = shortened(tree.names[leaf], 64)
                axes.text(1.008, row, name, transform=axes.get_yaxis_transform(), va="center", size=7.5)


def _leaf_order(tree: Tree) -> list[int]:
    leaves, waiting = [], [len(tree.distances) - 1] if tree.names else []
    while waiting:
        if (node := waiting.pop()) < len(tree.names):
            leaves.append(node)
        else:
            waiting += reversed(tree.joins[node - len(tree.names)])
    return leaves


def _draw_scale(axes: Axes, widest: float) -> None:
    """By the root of the distance, which leaves room for the close pairs."""
    ticks: dict[float, str] = {}
    for similarity in _TICKS:
        place = float(np.sqrt(np.log(1 / similarity)))
        if place <= widest and place - max(ticks, default=-widest) > widest / 16:
            ticks[place] = f"{similarity:.0%}" if similarity >= 0.01 else f"{similarity:.0e}"
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(widest, 0), yticks=[], axisbelow=True)
    axes.set_xlabel("Similarity", color=MUTED)
    axes.grid(axis="x", color=FAINT, linewidth=0.4)
    axes.spines["left"].set_visible(False)


def _draw_forks(axes: Axes, forks: Floats) -> None:
    colors = [ORANGE if np.exp(-(place**2)) >= _ALIKE else INK for place in forks[:, 1, 0]]
    axes.add_collection(LineCollection(list(forks), colors=colors, linewidths=0.9), autolim=False)
