"""Typed options, and options that choose another component."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

import pydantic
from pydantic_core import ErrorDetails, core_schema

from exolab.arguments import require
from exolab.config.allowance import Allowance
from exolab.config.spelling import respelled, with_keys
from exolab.errors import InputError, suggestion
from exolab.hooks import KINDS
from exolab.redaction import is_secret_name
from exolab.registry import registry


class Options(pydantic.BaseModel):
    """The base of every component's options: frozen, finite, and closed to unknown keys.

        class Options(exolab.Options):
            epochs: pydantic.PositiveInt = 30
            table: exolab.InputFile | None = None

    It is a pydantic model, nested in the component as `Options`. A config is checked against it
    before a run is stored, and `exolab plugins show` prints each field with its docstring.

    Each `Path` in it is made absolute, so that it means the same wherever the run goes on. One
    that names an existing file counts as an input of the run, as an `InputFile` does.
    """

    model_config = pydantic.ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        validate_default=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or given.keys() <= cls.model_fields.keys():
            return given
        return with_keys(given, lambda key: respelled(key, cls.model_fields))

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _prepare(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        field = cls.model_fields[cast(str, info.field_name)]
        kinds = _alternatives(field.annotation)
        if isinstance(value, bool) and bool not in kinds and (int in kinds or float in kinds):
            raise ValueError(f"should be a number, not {str(value).lower()}")
        if Choice in kinds and isinstance(value, Mapping) and isinstance(field.default, str):
            return {"name": field.default, **value}
        if isinstance(value, str) and str not in kinds:
            return respelled(value, kinds)
        return value

    @pydantic.field_validator("*")
    @classmethod
    def _fix_paths(cls, value: Any) -> Any:
        return _with_absolute_paths(value)


def _with_absolute_paths(value: Any) -> Any:
    """The very same object, unless it holds a relative path."""
    if isinstance(value, Path):
        if value.is_absolute():
            return value
        return Path(os.path.expanduser(value)).absolute()  # noqa: PTH111 (leaves an unknown ~user)
    if isinstance(value, str | int | float | Options | type | None):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        items = list(map(_with_absolute_paths, value))
        return getattr(value, "_make", type(value))(items) if items != list(value) else value
    if isinstance(value, dict):
        return value | changed if (changed := _changed_paths(value)) else value
    if isinstance(value, pydantic.BaseModel) and (changed := _changed_paths(dict(value))):
        return value.model_copy(update=changed)
    if dataclasses.is_dataclass(value):
        parts = {
            one.name: getattr(value, one.name) for one in dataclasses.fields(value) if one.init
        }
        if changed := _changed_paths(parts):
            return dataclasses.replace(cast(Any, value), **changed)
    return value


def _changed_paths(parts: Mapping[Any, Any]) -> dict[Any, Any]:
    fixed = {key: _with_absolute_paths(part) for key, part in parts.items()}
    return {key: part for key, part in fixed.items() if part is not parts[key]}


def _alternatives(annotation: Any) -> list[Any]:
    """The outermost types that an annotation allows, and the values of its literals."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _alternatives(arguments[0])
    if origin is Literal:
        return list(arguments)
    if origin is Union:
        return [kind for argument in arguments for kind in _alternatives(argument)]
    return [origin or annotation]


def _existing_file(path: Path) -> Path:
    path = Path(_with_absolute_paths(path))
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


InputFile = Annotated[Path, pydantic.AfterValidator(_existing_file)]
"""A file that a run reads. It is stored as an absolute path, with its hash."""


# No dataclass, since pydantic would then validate its fields and ignore the schema below.
class Choice[T]:
    """A component picked by name, with its validated options. Annotate as `Choice[Loss]`.

    The interface in brackets gives the `kind`. A config spells a choice as a `name`, or as a
    mapping of `name` and `options`. Nothing is built until `build` is called.
    """

    def __init__(self, kind: str, name: str, options: Options) -> None:
        self.kind, self.name, self.options = kind, name, options

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Choice) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Choice({self.kind!r}, {self.name!r}, {self.options!r})"

    @property
    def component(self) -> Any:
        """The component's class."""
        return registry().load(self.kind, self.name)

    def build(self) -> T:
        """A new instance of the component, with these options."""
        return cast(T, self.component(self.options))

    def dump(self) -> dict[str, Any]:
        """The choice as a config spells it, with every default filled in."""
        return {"name": self.name, **self.options.model_dump(mode="json")}

    @classmethod
    def parse(cls, kind: str, spelled: object) -> Choice[Any]:
        """Validate a name, or a mapping of `name` and options."""
        if isinstance(spelled, Choice):
            return spelled
        given = dict(spelled) if isinstance(spelled, Mapping) else {"name": spelled}
        name = given.pop("name", None)
        if not isinstance(name, str):
            example = suggestion("", registry().names(kind))
            raise InputError(f"needs the name of a {kind}. {example}")
        name = respelled(name, registry().names(kind))
        return Choice(kind, name, validate(options_of(kind, name), given))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        kind = get_args(source)[0].__name__.lower()
        return core_schema.no_info_plain_validator_function(
            lambda spelled: cls.parse(kind, spelled),
            serialization=core_schema.plain_serializer_function_ser_schema(Choice.dump),
        )


def choose(name: str) -> Any:
    """The default of a `Choice` option: `loss: Choice[Loss] = choose("error-tv")`."""
    return name


def build(kind: str, name: str, /, **options: Any) -> Any:
    """A component outside any run: `build("simulator", "paper-1", noise=100)`.

    `kind` and `name` are as `exolab plugins list` shows them. `options` are checked as in a
    config, and a mistake raises `InputError`. Nothing is stored.
    """
    require("The kind", kind, str, 'text, such as "simulator"')
    if kind not in KINDS:
        raise InputError(f"'{kind:.80}' is no kind of component. {suggestion(kind, KINDS)}")
    return Choice.parse(kind, {"name": name, **Allowance("The config").spend(options)}).build()


def options_of(kind: str, name: str) -> type[Options]:
    """The class that validates the options of an installed component."""
    options = getattr(registry().load(kind, name), "Options", None)
    if not (isinstance(options, type) and issubclass(options, Options)):
        raise InputError(f"The {kind} '{name}' lacks a nested class Options(exolab.Options).")
    return options


class OptionsError(InputError):
    """Every problem in a config, each with the path of its key."""

    def __init__(self, problems: list[tuple[tuple[str, ...], str]]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = (f"{'.'.join(path)}: {text}" if path else text for path, text in self.problems)
        return "\n".join(dict.fromkeys(lines))


def validate[OptionsT: Options](schema: type[OptionsT], given: Mapping[str, Any]) -> OptionsT:
    """The options, or an `OptionsError` with every problem in `given`."""
    try:
        return schema.model_validate(given)
    except pydantic.ValidationError as failure:
        problems = [found for error in failure.errors() for found in _explain(schema, error)]
        raise OptionsError(problems) from None


def _explain(schema: type[Options], error: ErrorDetails) -> list[tuple[tuple[str, ...], str]]:
    path = tuple(str(part) for part in error["loc"])
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, OptionsError):
        return [(path + inner, text) for inner, text in cause.problems]
    if cause is not None:
        return [(path, str(cause))]
    if error["type"] == "extra_forbidden":
        fields = _model_at(schema, path[:-1]).model_fields
        return [(path, f"no such option. {suggestion(path[-1], fields)}")]
    if error["type"] == "missing":
        return [(path, "is required")]
    text = error["msg"].removeprefix("Input ").split(", unable to")[0]
    if any(map(is_secret_name, path)):
        return [(path, text)]
    return [(path, f"{text}, not {error['input']!r:.80}")]


def _model_at(model: type[pydantic.BaseModel], path: tuple[str, ...]) -> type[pydantic.BaseModel]:
    """The innermost group of options on the way to `path`."""
    for key in path:
        if field := model.model_fields.get(key):
            for kind in _alternatives(field.annotation) + list(get_args(field.annotation)):
                if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
                    model = kind
    return model
