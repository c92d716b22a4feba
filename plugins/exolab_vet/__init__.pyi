from .api import vet as vet
from .io.formats import read_light_curve as read_light_curve
from .io.light_curve import LightCurve as LightCurve
