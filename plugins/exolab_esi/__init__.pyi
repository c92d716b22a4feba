from .catalogue.reading import Catalogue as Catalogue
from .catalogue.sources import read_catalogue as read_catalogue
from .formula.index import esi as esi
from .formula.zone import habitable_zone as habitable_zone
from .ranking.table import rank as rank
