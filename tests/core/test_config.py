import os
import resource
from functools import partial
from pathlib import Path

import numpy as np
import pydantic
import pytest
from driving import cli
from hypothesis import given, settings
from hypothesis import strategies as st

import exolab
from exolab.config.files import find_experiment
from exolab.config.overrides import parse_assignments, parse_grid
from exolab.config.plan import make_plan


def config_of(experiment, *arguments):
    found = find_experiment(experiment)
    return make_plan(found.name, found.configure(parse_assignments(arguments))).config


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["toy", "classifier.sharpnes=2"],
            "classifier.sharpnes: no such option. Did you mean 'sharpness'?",
        ),
        (
            ["toy", "classifier.sharpness=abc"],
            "classifier.sharpness: should be a valid number, not 'abc'",
        ),
        (["toy", "classifier=dipp"], "Did you mean 'dip'?"),
        (["toyy"], "Did you mean 'toy'?"),
        (["classify"], "Choose a classifier, a baseline or both"),
    ],
)
def test_a_bad_config_exits_2_and_stores_nothing(database, arguments, message):
    finished = cli("run", *arguments, status=2)
    assert message in finished.err
    assert "Traceback" not in finished.err
    assert database.runs.count_documents({}) == 0


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("sed=3", "Did you mean 'seed'"),
        ("sharpness=3", "Did you mean 'classifier.sharpness'"),
        ("seed=true", "should be a number"),
        ("seed=1.5", "valid integer"),
        ("seed=-1", "greater than or equal to 0"),
        ("classifier.sharpness=nan", "finite"),
        ("classifier=3", "needs the name of a classifier"),
        ("classifier=needy", r'-m pip install "exolab.lab\[x\]"'),
        ("task=clasify", "Did you mean 'classify'"),
        ("seed", "key.path=value"),
        ("seed=[1", "not valid YAML"),
    ],
)
def test_mistakes_are_named(argument, message):
    with pytest.raises(exolab.InputError, match=message):
        config_of("toy", argument)


def test_every_default_is_filled_in_and_the_config_is_an_experiment_itself():
    config = config_of("toy", "baseline=lost-light")
    assert config["classifier"] == {"name": "dip", "sharpness": 1.0}
    assert (config["seed"], config["windowed"], config["baseline_curves"]) == (0, True, 10)
    assert make_plan("again", config).config == config


def test_the_order_of_overrides_does_not_matter():
    config = config_of("classify", "classifier.sharpness=2", "classifier=dip")
    assert config["classifier"] == {"name": "dip", "sharpness": 2.0}


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("Extends: Quickstart\nSEED: 3\nClassifier: {Epochs: 1, Loss: {Name: Hinge}}", []),
        ("Extends: Quickstart\nClassifier: {Epochs: 1}", ["classifier=TV-CNN", "Task=Classify"]),
        (
            "Extends: Quickstart\nSimulator: {Name: Paper-1, Noise: 9}",
            ["Simulator=Paper-1,Physical"],
        ),
        ("Extends: Table-4\nScales: {Laptop: {Train_Curves: 640, Sweep: {Seed: 7}}}", []),
        ("Extends: Table-4\nScale: PAPER", ["Scale=Smoke", "Classifier.Loss=KL"]),
    ],
)
def test_keys_and_names_in_another_letter_case(text, grid):
    def configs(text, grid):
        Path("mine.yaml").write_text(text)
        points = find_experiment("mine.yaml").expand(parse_grid(grid))
        return [make_plan("mine", point).config for _, point in points]

    assert configs(text, grid) == configs(text.lower(), map(str.lower, grid))


def test_a_short_name_of_a_scale_in_another_letter_case():
    Path("base.yaml").write_text("task: probe\nscale: xl\nscales: {xl: {points: 5, seed: 3}}")
    Path("mine.yaml").write_text("extends: base.yaml\nscale: XL\nscales: {XL: {points: 9}}")
    assert [config_of("mine.yaml")[key] for key in ("points", "seed")] == [9, 3]


def test_the_case_of_values_and_of_own_mappings_counts():
    Path("mine.yaml").write_text("extends: probe\nlabel: a\nextra: {Name: 1, name: 2}")
    config = config_of("mine.yaml", "label=A", "extra.Big=3")
    assert (config["label"], config["extra"]) == ("A", {"Name": 1, "name": 2, "Big": 3})
    assert exolab.build("regressor", "polynomial", scaling="LOG").options.scaling == "log"
    with pytest.raises(exolab.InputError, match="'SEED' and 'seed' are one key"):
        config_of("probe", "SEED=3", "seed=4")


def test_a_title_above_the_yaml_is_named():
    Path("titled.yaml").write_text("My experiment\ntask: probe\n")
    with pytest.raises(exolab.InputError, match="A title needs a #"):
        config_of("titled.yaml")


def test_output_survives_a_terminal_without_unicode():
    assert "\\u0394BIC" in cli("experiments", env=os.environ | {"PYTHONIOENCODING": "ascii"}).out


def test_options_of_a_default_component_need_no_name():
    loss = config_of("quickstart", "classifier.loss.gamma=0.5")["classifier"]["loss"]
    assert (loss["name"], loss["gamma"]) == ("error-tv", 0.5)


def test_another_component_starts_from_its_own_defaults():
    assert config_of("quickstart", "classifier=dip")["classifier"] == {
        "name": "dip",
        "sharpness": 1,
    }
    assert config_of("quickstart", "classifier=tv-cnn") == config_of("quickstart")


def test_paths_numpy_values_and_dotted_keys_are_accepted(database):
    Path("in.txt").write_text("1")
    overrides = {"seed": np.int64(3), "x": np.float32(0.5), "data": Path("in.txt"), "extra.a.b": 1}
    config = exolab.run("probe", overrides).config
    assert (config["seed"], config["x"], config["extra"]) == (3, 0.5, {"a": {"b": 1}})
    assert config["data"] == str(Path("in.txt").absolute())


def test_values_are_typed_but_text_stays_text():
    parsed = parse_assignments(
        ["a=1e-3", "b=no", "c=x #y: z", "d=[1, 2]", "e='3'", "f=null", "g=a=b"]
    )
    assert parsed == {
        "a": 1e-3,
        "b": "no",
        "c": "x #y: z",
        "d": [1, 2],
        "e": "3",
        "f": None,
        "g": "a=b",
    }


def test_grids():
    parsed = parse_grid(["a=1,2.5,x", "b=0..2", "c=[1,2],[3,4]", "d=7,{name: x, k: 1}"])
    assert parsed == {
        "a": [1, 2.5, "x"],
        "b": [0, 1, 2],
        "c": [[1, 2], [3, 4]],
        "d": [7, {"name": "x", "k": 1}],
    }


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab.=,[]{}'\":&*!-_0123456789eE \n#", max_size=20))
def test_any_override_is_parsed_or_refused(text):
    try:
        assert (
            set(parse_assignments([f"key={text}"])) == set(parse_grid([f"key={text}"])) == {"key"}
        )
    except exolab.InputError as error:
        assert "key" in str(error)  # noqa: PT017


@settings(derandomize=True, deadline=None)
@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_survive_an_override(number):
    assert exolab.parse_overrides([f"a.b={number!r}"]) == {"a": {"b": number}}


def test_a_file_as_windows_saves_it():
    Path("mine.yaml").write_bytes("\ufeff# Title\r\n\r\ntask: probe\r\nx: 1e-3\r\n".encode())
    assert config_of("mine.yaml")["x"] == 0.001


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: probe\nx: 1\nx: 2\n", 'line 3, is not valid YAML: found duplicate key "x"'),
        ("task: probe\nextra: !!python/object/apply:os.getcwd []\n", "not valid YAML"),
        ("- a\n- b\n", "keys and values"),
        ("x: 1\n", "needs a `task`"),
        (BOMB, "100,000 values"),
        ("a: &a [*a]", "100,000 values"),
        ("a: " + "[" * 5000, "30 levels"),
        ("#" * 200_001, "200,000 characters"),
        ("task: probe\nsweep: {x: [1, 2]}", "Use `exolab sweep`"),
        ("task: probe\nsweep: {x: 1..200, seed: 1..200}", "limit is 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused(text, message):
    Path("bad.yaml").write_text(text)
    with pytest.raises(exolab.InputError, match=message):
        config_of("bad.yaml")


def test_files_extend_and_gather_each_other():
    Path("base.yaml").write_text(
        "task: probe\nlabel: base\nscale: small\n"
        "scales: {small: {points: 1}, large: {points: 9, sweep: {seed: 0..1}}}\n"
    )
    Path("child.yaml").write_text("extends: base.yaml\nsweep: {x: [1, 2]}\n")
    Path("all.yaml").write_text("sweep: [base.yaml, child.yaml]\n")
    assert config_of("child.yaml", "x=5") == config_of("probe", "x=5", "label=base", "points=1")
    points = find_experiment("all.yaml").expand({"scale": ["large"], "label": ["mine"]})
    assert [source.name for source, _ in points] == ["base"] * 2 + ["child"] * 4
    assert {(point["points"], point["label"]) for _, point in points} == {(9, "mine")}
    with pytest.raises(exolab.InputError, match="Did you mean 'large'"):
        config_of("base.yaml", "scale=larg")
    Path("base.yaml").write_text("extends: child.yaml\n")
    with pytest.raises(exolab.InputError, match="circle"):
        config_of("base.yaml")


def aliased(anchor, copies):
    return f"[&a {anchor}, &b [{'*a, ' * copies}], {'*b, ' * copies}]"


def doubled(value, times):
    for _ in range(times):
        value = [value, value]
    return value


GRIDS = [{"x": "1..10000"}] * 4000
ALIASED_GRIDS = "task: probe\nsweep: [&g {x: 1..10000}" + ",*g" * 3999 + "]"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: parse_assignments([f"extra={aliased('x' * 9000, 200)}"]), "1,000,000 characters"),
        (lambda: parse_assignments([f"k{n}={aliased(1, 300)}" for n in range(99)]), "values"),
        (lambda: parse_grid([f"k{n}=1..10000" for n in range(999)]), "1,000,000 values"),
        (lambda: exolab.run("probe", {"extra": doubled("x" * 999, 25)}), "1,000,000 characters"),
        (lambda: exolab.run("probe", {"extra": doubled(1, 99)}), "30 levels"),
        (lambda: exolab.run("probe", {"extra" + ".a" * 5000: 1}), "30 levels"),
        (lambda: exolab.run("probe", {"extra": np.broadcast_to(1, 10**12)}), "1,000,000 values"),
        (lambda: exolab.sweep("probe", {"x": range(10**30)}), "limit is 10,000"),
        (lambda: exolab.sweep("probe", GRIDS), "limit is 10,000"),
        (lambda: exolab.sweep("probe", {"x": "1..9999", "extra": [[0] * 999]}), "values"),
        (lambda: exolab.sweep("probe", {"label": "x" * 9999}, repeats=9999), "characters"),
    ],
)
def test_limits_count_the_expanded_size(call, message):
    with pytest.raises(exolab.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "probe", f"extra={aliased('x' * 60_000, 300)}"], "1,000,000 characters"),
        (["sweep", "many.yaml"], "limit is 10,000"),
    ],
    ids=["aliases", "grids"],
)
def test_a_refusal_fits_in_2_gb(arguments, message, monkeypatch):
    Path("many.yaml").write_text(ALIASED_GRIDS)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
    assert message in cli(*arguments, status=2, preexec_fn=cap).err


def test_grids_in_a_file_are_counted_before_they_are_made():
    Path("many.yaml").write_text(ALIASED_GRIDS)
    Path("parts.yaml").write_text("sweep: [" + "many.yaml, " * 20 + "]")
    with pytest.raises(exolab.InputError, match="limit is 10,000"):
        exolab.sweep("parts.yaml")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: exolab.run({"task": "probe"}), "a name or a YAML file"),
        (lambda: exolab.run("probe", ["x=1"]), "overrides should be a mapping"),
        (lambda: exolab.run("probe", {"extra": object()}), "only numbers, text"),
        (lambda: exolab.run("probe", tags=3), "tags should be a list"),
        (lambda: exolab.run("~nobody-here/a.yaml"), "Cannot read"),
        (lambda: exolab.load("name"), "id should be a whole number.*not 'name'"),
        (lambda: exolab.get_run(1.5), "not 1.5"),
        (lambda: exolab.resume(None), "not None"),
        (lambda: exolab.rerun([1]), "of type list"),
        (lambda: exolab.sweep("probe", "x=1,2"), "grid should be a mapping"),
        (lambda: exolab.sweep("probe", repeats=2.5), "repeats should be a whole number"),
        (lambda: exolab.sweep("probe", changed_code="yes"), "'keep' or 'redo'"),
        (lambda: exolab.sweep("probe", queue=True, jobs=2), "only registered"),
        (lambda: exolab.work(scheduler=object()), "scheduler_address"),
        (lambda: exolab.history({"id": 1}), "where should be a filter"),
        (lambda: exolab.history(sort=["id"]), "sort should be a field"),
        (lambda: exolab.history(columns="id"), "columns should be a list"),
        (lambda: exolab.parse_overrides("x=1"), "a list of texts"),
        (lambda: exolab.build("simulater", "toy"), "Did you mean 'simulator'"),
    ],
)
def test_python_callers_are_told_what_is_wanted(database, call, message):
    with pytest.raises(exolab.InputError, match=message):
        call()


def test_every_path_in_options_is_made_absolute(tmp_path):
    class Plain(pydantic.BaseModel):
        path: Path

    class Mine(exolab.Options):
        default: Path = Path("out")
        nested: dict[str, list[tuple[Path, Plain]]]
        text: str = "a/b"

    options = Mine(nested={"k": [("a", {"path": "b"})]})
    assert (options.default, options.text) == (tmp_path / "out", "a/b")
    assert options.nested == {"k": [(tmp_path / "a", Plain(path=tmp_path / "b"))]}


def test_a_path_keeps_its_meaning_when_the_working_folder_changes(database, tmp_path, monkeypatch):
    for name in ("mine", "elsewhere"):
        Path(name).mkdir()
    exolab.run("probe", {"folder": "mine"}, queue=True)
    monkeypatch.chdir("elsewhere")
    exolab.resume(1)
    assert (tmp_path / "mine" / "begun").exists()
    monkeypatch.setattr("lab_components.Probe.threads", lambda *_: os.chdir("/"))
    exolab.run("probe", {"act": "threads"})
    assert Path.cwd() == tmp_path / "elsewhere"
