import ast
import math

import pytest
from driving import cli
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import exolab


@pytest.fixture
def history(database):
    """Scores rise with the id, but for a diverged run 4, a queued 5 and a classifier's 6."""
    exolab.run("probe", {"x": 1, "seed": 1, "label": "a.c"}, tags=["paper"])
    exolab.run("probe", {"x": 5, "seed": 7, "label": "abc"}, tags=["paper", "best"])
    exolab.run("probe", {"x": 10, "seed": 9, "label": "10"}, tags=["papers"])
    exolab.run("probe", {"x": -1, "act": "diverge_below_zero"})
    exolab.run("probe", queue=True)
    exolab.run("toy")


def ids(where=None, **options):
    return list(exolab.history(where, **{"sort": "id", **options})["id"])


def test_filters(history):
    expected = {
        "result.score > 2 and (config.seed < 5 or 'paper' in tags)": [2],
        "result.score < 100": [1, 2, 3],
        "2 < config.x <= 10": [2, 3],
        "config.x >= -1 and not config.x == 1": [2, 3, 4],
        "config.label == '10'": [3],
        "config.label == 10": [],
        "'a.' in config.label": [1],
        "'paper' not in tags and id < 4": [3],
        "config.seed in [1, 9]": [1, 3],
        "config.classifier == 'dip'": [6],
        "config.classifier != 'dip'": [1, 2, 3, 4, 5],
        "config.windowed == true": [6],
        "result.score == nan": [4],
        "result.score is None": [5, 6],
        "status == 'queued' or experiment == 'toy'": [5, 6],
        "metrics.loss.best < 0.5 and metrics.loss > 0": [1],
        "start_time > '2020-01-01'": [1, 2, 3, 4, 6],
        "config.label == '$ne'": [],
    }
    assert {where: ids(where) for where in expected} == expected


def test_nan_and_missing_values_rank_last_in_both_directions(history):
    assert ids(sort="result.score") == [1, 2, 3, 6, 5, 4]
    assert ids(sort="-result.score") == [3, 2, 1, 6, 5, 4]
    assert ids(sort="-result.score", limit=2) == [3, 2]
    assert ids(sort="result.score", limit=4) == [1, 2, 3, 6]
    assert ids(sort="config.classifier")[0] == 6
    assert ids(sort="start_time")[-1] == ids(sort="-start_time")[-1] == 5
    assert ids(limit=0) == []


def test_the_command_line_and_python_agree(history):
    options = ["--where", "config.x > 1", "--sort", "-result.score", "--limit", 1]
    listed = cli("runs", "list", *options, "--columns", "id,config.x", "--json").json
    table = exolab.history(
        "config.x > 1", sort="-result.score", limit=1, columns=["id", "config.x"]
    )
    assert listed == table.to_dict("records") == [{"id": 3, "config.x": 10}]
    everything = exolab.history().set_index("id")
    assert everything.loc[6, "config.classifier.name"] == "dip"
    assert math.isnan(everything.loc[4, "result.score"])
    assert "paper, best" in cli("runs", "list").out


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("__import__('os').mkdir('called') == 1", "not a value"),
        ("result.score", "not a comparison"),
        ("result.score = 1", "Compare with =="),
        ("reslt.score > 1", "Did you mean 'result'"),
        ("accuracy > 1", "result.accuracy"),
        ("status == COMPLETED", "text in quotes"),
        ("status == 'compleded'", "Did you mean 'completed'"),
        ("id > '3'", "numbers"),
        ("start_time > 2027", "date in quotes"),
        ("config.x == {'$gt': 0}", "not a value"),
        ("config.x > null", "no order"),
        ("not " * 30 + "id == 1", "20 levels"),
        ("(" * 4000 + ")" * 4000, "Cannot read"),
        ("id == 1 or " * 1000 + "id == 1", "10,000 characters"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_filters_are_refused(where, message):
    from exolab.records.query.expression import to_query

    with pytest.raises(exolab.InputError, match=message):
        to_query(where)


comparisons = st.builds(
    "config.{} {} {}".format,
    st.sampled_from(["x", "seed"]),
    st.sampled_from(["<", "<=", "==", "!=", ">=", ">"]),
    st.integers(-1, 10),
)
expressions = st.recursive(
    comparisons,
    lambda inner: (
        st.builds("not ({})".format, inner)
        | st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=5,
)


def test_filters_mean_what_python_means(history):
    configs = {n: type("Config", (), exolab.get_run(n).config) for n in range(1, 6)}

    @settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(expressions)
    def check(where):
        code = compile(ast.parse(where, mode="eval"), "<filter>", "eval")
        expected = [n for n, config in configs.items() if eval(code, {"config": config})]
        assert ids(f"id < 6 and ({where})") == expected

    check()


def test_a_list_is_not_its_items_and_brackets_work_everywhere(database):
    exolab.run("probe", {"extra": [25, 500], "act": "odd_values"})
    assert ids("100 < config.extra < 200") == ids("config.extra == 25") == []
    assert ids("25 in config.extra") == ids("config.extra == [25, 500]") == [1]
    assert ids("config.extra[1] > 100") == [1]
    columns = ["result['a.b']['$c']", "config.extra[1]"]
    assert exolab.history(sort=f"-{columns[0]}", columns=columns).to_numpy().tolist() == [[1, 500]]
