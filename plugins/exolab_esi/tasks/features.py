"""The study's choice of columns and rows."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from exolab import InputError
from exolab_esi.catalogue.reading import Catalogue
from exolab_esi.formula.index import esi
from exolab_esi.formula.planets import Planets

_ERROR_COLUMN = re.compile(r"error|err\d?$|lim(it)?$")
_TARGET_OR_ITS_PART = re.compile(r"(^|_)esi(_|$)|^rank$")
_UNRELATED = ("p_year", "p_disc_year", "disc_year", "p_habitable")


def numeric_columns(catalogue: Catalogue) -> pd.DataFrame:
    """Every column of numbers that may be a feature."""
    table, found = catalogue.table, {}
    for position, name in enumerate(table.header):
        unwanted = _ERROR_COLUMN.search(name) or _TARGET_OR_ITS_PART.search(name)
        if name and not unwanted and name not in _UNRELATED:
            with suppress(InputError):  # a column of text
                found[name] = table.numbers(position)
    return pd.DataFrame(found).replace([np.inf, -np.inf], np.nan)


def study_rows(catalogue: Catalogue, completeness: float) -> tuple[pd.DataFrame, pd.Series[float]]:
    """Features and targets. The target is PHL's column where there is one, or else the formula."""
    if (stated := catalogue.table.find("p_esi")) is not None:
        targets = pd.Series(catalogue.table.numbers(stated))
    else:
        planets = Planets.of(catalogue)
        targets = pd.Series(esi(planets.radius.value, planets.flux.value))
    features = numeric_columns(catalogue)[targets.between(0, 1)]
    features = features.loc[:, features.notna().mean() >= completeness]
    # As in the study, the target counts among a row's known values.
    known = features.count(axis="columns") + 1
    features = features[known >= completeness * (features.shape[1] + 1)]
    return features, targets[features.index]
