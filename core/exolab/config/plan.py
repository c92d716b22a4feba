"""A validated config: everything that one run needs before it starts."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import pydantic

from exolab.config.allowance import Allowance
from exolab.config.files import FILE_KEYS
from exolab.config.options import Choice, Options, OptionsError, options_of, validate
from exolab.config.spelling import respelled
from exolab.config.yaml_text import MAX_EXPANDED_CHARACTERS
from exolab.errors import InputError, suggestion
from exolab.interfaces import Task
from exolab.registry import registry


class _RunOptions(Options):
    task: str
    seed: Annotated[int, pydantic.Field(ge=0, lt=2**32)] = 0


@dataclass(frozen=True)
class Plan:
    """A run's experiment by name, its seed, and its task with validated options."""

    experiment: str
    seed: int
    task: Choice[Task]

    @cached_property
    def config(self) -> dict[str, Any]:
        """The config with every default filled in. It is a valid experiment file in itself."""
        try:
            options = self.task.options.model_dump(mode="json")
        except ValueError as error:
            raise InputError(
                f"A config holds only numbers, text, paths, lists and mappings. {error}"
            ) from None
        return {"task": self.task.name, "seed": self.seed, **options}

    @property
    def choices(self) -> list[Choice[Any]]:
        """The task, and every component that its options choose, at any depth."""
        return [value for _, value in _walk("", self.task) if isinstance(value, Choice)]

    @cached_property
    def inputs(self) -> dict[str, tuple[Path, str]]:
        """The files that the options name, with their SHA-256, by the option's key."""
        return {
            key: (value, _sha256(value))
            for key, value in _walk("", self.task)
            if isinstance(value, Path) and value.is_file()
        }

    @property
    def secrets(self) -> list[str]:
        """The values of the options that are typed as `SecretStr`."""
        values = (value for _, value in _walk("", self.task))
        return [v.get_secret_value() for v in values if isinstance(v, pydantic.SecretStr)]

    def fingerprint(self, stored_config: Mapping[str, Any]) -> str:
        """Equal for runs of one config and the same input files."""
        digests = [digest for _, digest in self.inputs.values()]
        text = json.dumps([stored_config, digests], sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()


def make_plan(experiment: str, settings: Mapping[str, Any]) -> Plan:
    """Validate the settings of one run. `InputError` names every mistake; nothing is built."""
    given = dict(Allowance("The config").spend(settings))
    if "task" not in given:
        raise InputError(
            f"'{experiment}' needs a `task`. {suggestion('', registry().names('task'))}"
        )
    run = validate(_RunOptions, {k: given.pop(k) for k in _RunOptions.model_fields if k in given})
    task = respelled(run.task, registry().names("task"))
    try:
        options = validate(options_of("task", task), given)
    except OptionsError as error:
        raise _with_better_guesses(error, task, given) from None
    plan = Plan(experiment, run.seed, Choice("task", task, options))
    if len(str(plan.config)) > MAX_EXPANDED_CHARACTERS:
        raise InputError(f"The config exceeds the limit of {MAX_EXPANDED_CHARACTERS:,} characters.")
    return plan


def _with_better_guesses(error: OptionsError, task: str, given: dict[str, Any]) -> OptionsError:
    """An unknown top-level key may be meant for the run itself, or for a chosen component."""
    schema = options_of("task", task)
    own = [*schema.model_fields, *_RunOptions.model_fields, *FILE_KEYS]
    try:
        options = validate(schema, {key: given[key] for key in given if key in own})
        nested = [key for key, _ in _walk("", options) if "." in key]
    except OptionsError:
        nested = []
    problems = []
    for path, text in error.problems:
        if len(path) == 1 and path[0] not in own:
            deeper = [key for key in nested if key.endswith(f".{path[0]}")]
            guess = f"Did you mean '{deeper[0]}'?" if deeper else suggestion(path[0], own)
            text = f"no such option. {guess}"
        problems.append((path, text))
    return OptionsError(problems)


def _walk(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield key, value
    if isinstance(value, Choice):
        value = value.options
    if isinstance(value, pydantic.BaseModel | Mapping):
        children: Any = dict(value).items()
    else:
        children = enumerate(value) if isinstance(value, list | tuple) else ()
    for name, child in children:
        yield from _walk(f"{key}.{name}" if key else str(name), child)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
