"""The rules. Each takes a subject, and raises AssertionError with what is wrong."""

import dataclasses
import json
import pkgutil
import random
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from exolab.config.options import Options, validate
from exolab.interfaces import INTERFACES, Judgement
from exolab.redaction import holds_secrets, redact_config
from exolab.testing.trials import CURVE_INDICES, SEED, Trial, run_trial
from exolab.testing.unpickling import watching_for_pickles

_SINGLE_PRECISION = 1e-4


@dataclass
class Subject:
    """The component under test. All of its rules share its options and its one trial."""

    kind: str
    load: Callable[[], Any]
    given_options: Mapping[str, Any]

    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory()

    @cached_property
    def options(self) -> Options:
        component = self.load()
        schema = getattr(component, "Options", None)
        require(
            isinstance(schema, type) and issubclass(schema, Options),
            "it lacks a nested class Options(exolab.Options)",
        )
        example: Any = getattr(component, "example_options", lambda _: {})(Path(self._folder.name))
        options: Options = validate(component.Options, {**example, **self.given_options})
        return options

    def build(self) -> Any:
        return self.load()(self.options)

    @cached_property
    def trial(self) -> Trial:
        return run_trial(self.kind, self.build())

    def apply(self, component: Any, rows: slice = slice(None)) -> Any:
        """What a trained component, or a preprocessor, makes of some of the trial's inputs."""
        inputs = self.trial.pristine_inputs
        if self.kind == "regressor":
            return component.predict(inputs[2][0][rows].copy())
        curves = inputs[np.arange(len(inputs))[rows]]
        return (
            component.score(curves)
            if self.kind == "classifier"
            else component.transform(curves).flux
        )


def require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def same(first: Any, second: Any, tolerance: float = 0) -> bool:
    """Whether two records, containers or arrays agree, within a relative `tolerance`."""
    if dataclasses.is_dataclass(first) and dataclasses.is_dataclass(second):
        names = [field.name for field in dataclasses.fields(first)]
        return all(same(getattr(first, n), getattr(second, n), tolerance) for n in names)
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        keys = first.keys()
        return keys == second.keys() and all(same(first[k], second[k], tolerance) for k in keys)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(same(*pair, tolerance) for pair in pairs)
    a, b = np.asarray(first), np.asarray(second)
    if a.shape != b.shape or a.dtype.kind != "f" or b.dtype.kind != "f":
        return bool(np.array_equal(a, b))
    return bool(np.allclose(a, b, rtol=tolerance, atol=tolerance**2, equal_nan=True))


def has_the_interface(subject: Subject) -> None:
    """It has every member of its kind's protocol."""
    interface, component = INTERFACES[subject.kind], subject.build()
    members = [name for name in vars(interface) if name == "__call__" or name[0] != "_"]
    missing = [name for name in members if not hasattr(component, name)]
    require(not missing, f"it lacks {', '.join(missing)}")


def has_storable_options(subject: Subject) -> None:
    """Its options come back the same from JSON, so a stored config runs again."""
    stored = json.dumps(subject.options.model_dump(mode="json"))
    hidden = holds_secrets(redact_config(json.loads(stored)))
    require(not hidden, "an option's name marks it as a secret, which is never stored")
    again = validate(type(subject.options), json.loads(stored))
    require(again == subject.options, f"its options do not come back the same from {stored}")


def gives_valid_output(subject: Subject) -> None:
    """Its output has the shape, type and range that its interface promises."""
    trial = subject.trial
    output = trial.output
    match subject.kind:
        case "simulator":
            curves, truth = output
            shape = (len(CURVE_INDICES), len(trial.component.window.indices))
            arrays = (curves.time, curves.flux, curves.error, curves.mask)
            require(all(a.shape == shape for a in arrays), f"its arrays should have shape {shape}")
            require(np.isfinite(curves.flux).all(), "its flux should be finite, also in gaps")
            require(truth.has_moon.shape == shape[:1], "it should give one label for each curve")
            require(truth.has_moon.dtype == bool, "its labels should be booleans")
        case "classifier":
            require(
                np.shape(output) == (len(trial.inputs),), "it should give a score for each curve"
            )
            require(np.all(np.abs(np.subtract(output, 0.5)) <= 0.5), "scores should be from 0 to 1")
        case "loss":
            require(output.shape == () and np.isfinite(output), "it should give one finite number")
        case "baseline":
            require(isinstance(output, Judgement), "it should give an exolab.Judgement")
            require(not np.isnan(output.statistic), "its statistic is NaN")
        case "preprocessor":
            require(output.flux.shape == trial.inputs.flux.shape, "it changes the curves' shape")
            require(np.isfinite(output.flux).all(), "its flux should be finite")
        case "regressor":
            require(np.shape(output) == trial.inputs[2][1].shape, "it should give a number a row")
            require(np.isfinite(output).all(), "predictions should be finite, also with unknowns")
        case _:
            require(isinstance(output, Mapping), "its result should be a mapping")


def follows_its_seed(subject: Subject) -> None:
    """The same seed gives the same output, whatever the global generators hold."""
    first = subject.trial.output
    # Move the global generators on, in case the component relies on them.
    random.random()
    np.random.random()  # noqa: NPY002
    second = run_trial(subject.kind, subject.build()).output
    require(same(first, second), "the same seed gave another output the second time")


def leaves_inputs_untouched(subject: Subject) -> None:
    """It changes no array that it is given, since others may read it next."""
    require(same(subject.trial.inputs, subject.trial.pristine_inputs), "it changed its inputs")


def works_in_a_worker(subject: Subject) -> None:
    """Another process can import it, and gets the same output to single precision."""
    import loky

    component = subject.load()
    target = f"{component.__module__}:{component.__qualname__}"
    job = (subject.kind, target, subject.options.model_dump(mode="json"))
    there = loky.get_reusable_executor(max_workers=1).submit(_trial_output, *job).result()
    require(
        same(subject.trial.output, there, _SINGLE_PRECISION), "another process got another output"
    )


def _trial_output(kind: str, target: str, options: Mapping[str, Any]) -> Any:
    component = pkgutil.resolve_name(target)
    return run_trial(kind, component(validate(component.Options, options))).output


def treats_rows_apart(subject: Subject) -> None:
    """A row's output is the same alone as in a batch."""
    component = subject.trial.component
    together, alone = subject.apply(component)[2:3], subject.apply(component, slice(2, 3))
    require(same(together, alone, _SINGLE_PRECISION), "a row's output depends on the other rows")


def saves_and_loads(subject: Subject) -> None:
    """A loaded copy gives the same output, and loading it unpickles nothing."""
    # What a library unpickles for itself on first use, such as its own cache, does not come again.
    loaded, hazard = _saved_and_loaded(subject)
    if hazard:
        loaded, hazard = _saved_and_loaded(subject)
    require(not hazard, f"{hazard}, and loading one can execute anything")
    before, after = subject.apply(subject.trial.component), subject.apply(loaded)
    require(same(before, after), "it gives other outputs once it is saved and loaded")


def _saved_and_loaded(subject: Subject) -> tuple[Any, str | None]:
    loaded = subject.build()
    with tempfile.TemporaryDirectory() as folder:
        subject.trial.component.save(Path(folder))
        with watching_for_pickles() as hazards:
            loaded.load(Path(folder))
    return loaded, hazards[0] if hazards else None


def draws_each_curve_from_its_index(subject: Subject) -> None:
    """A curve follows from the seed and its index, and changes with either."""
    simulator, (curves, truth) = subject.trial.component, subject.trial.output
    some, their_truth = simulator.simulate(SEED, CURVE_INDICES[:2:-1], windowed=True)
    agree = same(some, curves[:2:-1]) and same(their_truth.has_moon, truth.has_moon[:2:-1])
    require(agree, "a curve depends on which other curves are asked for")
    require(len(np.unique(curves.flux, axis=0)) == len(curves), "two indices give the same curve")
    other, _ = simulator.simulate(SEED + 1, CURVE_INDICES, windowed=True)
    shared = (other.flux[:, None] == curves.flux).all(axis=-1)
    require(not shared.any(), "two seeds give the same curve")


def cuts_windows_from_full_curves(subject: Subject) -> None:
    """Its windowed curves are exactly its full-length ones, cut."""
    simulator = subject.trial.component
    full, _ = simulator.simulate(SEED, CURVE_INDICES, windowed=False)
    require(full.flux.shape[1] == simulator.window.sample_count, "window.sample_count is wrong")
    cut = full.cut(simulator.window)
    require(same(cut, subject.trial.output[0]), "windowed curves differ from cut full-length ones")


Rule = Callable[[Subject], None]
_FOR_ALL = (
    has_the_interface,
    has_storable_options,
    gives_valid_output,
    follows_its_seed,
    leaves_inputs_untouched,
    works_in_a_worker,
)
_FOR_SOME: dict[str, tuple[Rule, ...]] = {
    "simulator": (draws_each_curve_from_its_index, cuts_windows_from_full_curves),
    "classifier": (treats_rows_apart, saves_and_loads),
    "regressor": (treats_rows_apart, saves_and_loads),
    "preprocessor": (treats_rows_apart,),
}


def rules_for(kind: str) -> tuple[Rule, ...]:
    """The rules for every component, and then those for this kind."""
    return (*_FOR_ALL, *_FOR_SOME.get(kind, ()))
