"""Figures in one style, which need no display and which any thread may draw.

The style lives in each figure. Neither pyplot nor `rcParams`, which all threads share, is touched.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, override

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, ScalarFormatter

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, GREY = COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#222222", "#999999",
)  # fmt: skip

_POINTS = {"medium": 9, "large": 10.8}
"""For text in matplotlib's default sizes, which are those of labels and of titles."""


class _StyledFigure(Figure):
    @override
    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        return _styled(super().add_subplot(*args, **kwargs))

    @override
    def add_axes(self, *args: Any, **kwargs: Any) -> Any:
        return _styled(super().add_axes(*args, **kwargs))

    @override
    def draw(self, renderer: RendererBase) -> None:
        """The rest of the style is applied last, so that it reaches what other libraries add."""
        for axes in self.axes:
            _label_plainly(axes.xaxis)
            _label_plainly(axes.yaxis)
        sizes = {FontProperties(size=name).get_size(): size for name, size in _POINTS.items()}
        for artist in self.findobj():
            if isinstance(artist, Legend):
                artist.set_frame_on(False)
            elif isinstance(artist, Text):
                # Labels hold users' text, in which a dollar sign is a dollar sign.
                artist.set_parse_math(False)
                artist.set_usetex(False)
                if size := sizes.get(float(artist.get_fontsize())):
                    artist.set_fontsize(size)
        super().draw(renderer)


def _styled(axes: Axes) -> Axes:
    axes.set_prop_cycle(color=COLOURS)
    axes.tick_params(which="both", labelsize=_POINTS["medium"])
    for side in axes.spines.keys() & {"top", "right"}:
        axes.spines[side].set_visible(False)
    return axes


def _label_plainly(axis: Axis) -> None:
    """Each tick's full value, without an offset and without mathtext."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, LogFormatter):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    elif isinstance(formatter, ScalarFormatter):
        formatter.set_useOffset(False)
        formatter.set_useMathText(False)


@contextmanager
def figure(width: float = 7, height: float = 4) -> Iterator[Figure]:
    """A figure of this size in inches, to draw on inside the block. It keeps its style after it."""
    yield _StyledFigure(figsize=(width, height), layout="constrained")


def png(drawn: Figure, dpi: int = 130) -> bytes:
    """The figure as the bytes of a PNG file, with `dpi` pixels to the inch."""
    buffer = io.BytesIO()
    drawn.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()
