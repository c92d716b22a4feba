from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import matplotlib as mpl
from matplotlib.text import Text

from exolab import plots

NO_MATHS = r"$\costs 5$"


def draw(number, pause=lambda: None):
    with plots.figure(3, 2) as figure:
        pause()
        axes = figure.subplots()
        axes.plot([1, 10 + number], label=NO_MATHS)
        axes.barh([NO_MATHS], [3])
        axes.set(title=NO_MATHS, xscale="log")
        axes.legend()
        pause()
    return figure


def test_threads_draw_what_one_would_alone():
    alone = [plots.png(draw(number), 40) for number in range(3)]
    together = Barrier(3)
    with ThreadPoolExecutor(3) as pool:
        drawn = pool.map(lambda number: plots.png(draw(number, together.wait), 40), range(3))
        assert list(drawn) == alone


def test_the_users_settings_are_never_touched():
    before, seen = mpl.rcParams.copy(), []
    plots.png(draw(0, lambda: seen.append(mpl.rcParams.copy())), 40)
    for settings in [*seen, mpl.rcParams]:
        assert dict.items(settings) == dict.items(before)


def test_the_style_outlasts_the_block_and_text_stays_text():
    figure = draw(0)
    with mpl.rc_context({"text.parse_math": True, "axes.formatter.use_mathtext": True}):
        plots.png(figure, 40)
    [axes] = figure.axes
    texts = [text for text in figure.findobj(Text) if "$" in text.get_text()]
    assert {(text.get_text(), text.get_parse_math()) for text in texts} == {(NO_MATHS, False)}
    assert {text.get_fontsize() for text in texts} == {9, 10.8}
    assert (axes.lines[0].get_color(), axes.spines["top"].get_visible()) == (plots.BLUE, False)
