"""A stand-in for numbers that nobody gave, so that none have to be invented."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from exolab.errors import InputError


class Unknown(np.lib.mixins.NDArrayOperatorsMixin):
    """An array that can be passed on and indexed, but raises `InputError` when a value is used."""

    def __init__(self, shape: tuple[int, ...], message: str) -> None:
        self.shape, self.message = shape, message

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Unknown:
        return Unknown(np.broadcast_to(0.0, self.shape)[index].shape, self.message)

    def __iter__(self) -> Iterator[Unknown]:
        return (self[row] for row in range(len(self)))

    def copy(self) -> Unknown:
        return self

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        self._refuse()

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise InputError(self.message)

    __array__ = __array_ufunc__ = __array_function__ = _refuse
    __bool__ = __float__ = __int__ = __round__ = _refuse
