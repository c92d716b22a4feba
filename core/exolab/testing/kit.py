"""Applying the rules to a component."""

from dataclasses import dataclass
from typing import Any

from exolab.errors import InputError, suggestion
from exolab.hooks import KINDS
from exolab.registry import registry
from exolab.testing.rules import Rule, Subject, rules_for


@dataclass(frozen=True)
class Check:
    """One rule for one component. Calling it raises if the rule is broken."""

    label: str
    rule: Rule
    subject: Subject

    @property
    def name(self) -> str:
        """The rule in words, such as "follows its seed"."""
        return self.rule.__name__.replace("_", " ")

    def __str__(self) -> str:
        return f"{self.label} {self.name}"

    def __call__(self) -> None:
        self.rule(self.subject)

    def problem(self) -> str | None:
        """What is wrong, as a sentence, or None if the rule holds. It does not raise."""
        try:
            self()
        except Exception as error:
            stated = isinstance(error, AssertionError) and error.args
            return str(error) if stated else f"{type(error).__name__}: {error}"
        return None


def checks(kind: str, component: str | type, /, **options: Any) -> list[Check]:
    """The checks for a registered name or a class. Nothing is built until one is called.

    `kind` is "classifier", "simulator" and so on. `options` are the component's own, and go before
    any from its `example_options(folder)`: choose some that make it quick. The checks share one
    small trial, in which a classifier learns from 128 curves of `ToySimulator`.
    """
    if kind not in KINDS:
        raise InputError(f"'{kind}' is no kind of component. {suggestion(kind, KINDS)}")
    if isinstance(component, str):
        label, subject = component, Subject(kind, lambda: registry().load(kind, component), options)
    else:
        label, subject = component.__name__, Subject(kind, lambda: component, options)
    return [Check(label, rule, subject) for rule in rules_for(kind)]


def check_component(kind: str, component: str | type, /, **options: Any) -> None:
    """Call all of `checks`, and raise one AssertionError that lists those that fail."""
    outcomes = [(check, check.problem()) for check in checks(kind, component, **options)]
    if failures := [f"{check}: {problem}" for check, problem in outcomes if problem]:
        raise AssertionError("\n".join(failures))
