"""The light that a system hides, at instants and averaged over exposures."""

import math
from typing import NamedTuple

from exolab_transit.kernel.compiling import inline, inner
from exolab_transit.kernel.lanes import (
    WIDTH,
    Lanes,
    Mask,
    Pointer,
    absolute,
    ceil,
    count_of,
    first,
    lane_numbers,
    load,
    maximum,
    minimum,
    pack,
    scratch,
    spread,
    sqrt,
    store,
    total,
    unpack,
    where,
)
from exolab_transit.kernel.occultation import (
    Disc,
    Star,
    brightness_at,
    disc_of,
    hidden_anywhere,
    hidden_by_both,
    hidden_inside,
    star_of,
)
from exolab_transit.kernel.orbits import Sky, System, sky_at

CAPACITY = 1024
"""The most times that one call takes."""

_FAR = 1e300
_MOST_PANELS = CAPACITY // (2 * WIDTH)
_GAUSS_NODES = (0.5 - 0.5 / math.sqrt(3), 0.5 + 0.5 / math.sqrt(3))
# Past a contact the hidden light grows as 1.9 brightness √radius depth^1.5, and a panel of length h
# around it is off by at most 0.008 h^2.5 times the factors before the depth.
_CONTACT_ERROR = 0.008 * 1.9
_PANEL_GROWTH = 0.8
_TURN_PER_PANEL = 0.25


class Scene(NamedTuple):
    """A system with its star and its two discs: all that the flux at any time needs."""

    system: System
    star: Star
    planet: Disc
    moon: Disc


@inline
def scene_of(system: System) -> Scene:
    star = star_of(system.q1, system.q2, max(system.planet_radius, system.moon_radius))
    return Scene(
        system, star, disc_of(star, system.planet_radius), disc_of(star, system.moon_radius)
    )


@inline
def _squares(sky: Sky) -> tuple[Lanes, Lanes, Lanes]:
    """The squared distances from the star to the planet and the moon, and between those."""
    x, y = sky.planet_x - sky.moon_x, sky.planet_y - sky.moon_y
    planet = sky.planet_x * sky.planet_x + sky.planet_y * sky.planet_y
    return planet, sky.moon_x * sky.moon_x + sky.moon_y * sky.moon_y, x * x + y * y


@inner
def _add_body(star: Star, disc: Disc, squares: Pointer, count: int, hidden: Pointer) -> None:
    """The few samples near the limb are costly, so they are gathered to fill whole lanes."""
    waiting, places, near = scratch(CAPACITY), scratch(CAPACITY), 0
    for start in range(0, count, WIDTH):
        square = load(squares, start)
        inside = square < disc.inside
        if count_of(inside):
            light = where(inside, hidden_inside(disc, square), 0.0)
            store(hidden, start, load(hidden, start) + light)
        at_limb = (square < disc.touching) & ~inside
        if count_of(at_limb):
            pack(waiting, near, at_limb, square)
            pack(places, near, at_limb, lane_numbers() + start)
            near += count_of(at_limb)
    store(waiting, near, 1.0)
    for start in range(0, near, WIDTH):
        light = hidden_anywhere(star, spread(disc.radius), load(waiting, start))
        store(waiting, start, maximum(light, 0.0))
    for item in range(near):
        hidden[int(places[item])] += waiting[item]


@inner
def hidden_at(scene: Scene, elapsed: Pointer, count: int, hidden: Pointer) -> None:
    """Fill `hidden` for `count` instants."""
    system, star, planet, moon = scene
    planet_squares, moon_squares = scratch(CAPACITY), scratch(CAPACITY)
    waiting, places, overlaps = scratch(CAPACITY), scratch(CAPACITY), 0
    for start in range(0, count, WIDTH):
        sky = sky_at(system, load(elapsed, start))
        planet_square, moon_square, apart = _squares(sky)
        seen = sky.in_front & first(count - start)
        # A body that lies wholly within the other's outline hides nothing more.
        alone = seen & (apart > (planet.radius - moon.radius) ** 2)
        planet_square = where(alone if planet.radius < moon.radius else seen, planet_square, _FAR)
        moon_square = where(seen if planet.radius < moon.radius else alone, moon_square, _FAR)
        store(planet_squares, start, planet_square)
        store(moon_squares, start, moon_square)
        store(hidden, start, 0.0)
        both = (planet_square < planet.touching) & (moon_square < moon.touching)
        both = both & (apart < (planet.radius + moon.radius) ** 2)
        if count_of(both):
            pack(waiting, overlaps, both, load(elapsed, start))
            pack(places, overlaps, both, lane_numbers() + start)
            overlaps += count_of(both)
    _add_body(star, planet, planet_squares, count, hidden)
    if moon.radius > 0:
        _add_body(star, moon, moon_squares, count, hidden)
    store(waiting, overlaps, 0.0)
    for start in range(0, overlaps, WIDTH):
        sky = sky_at(system, load(waiting, start))
        store(waiting, start, hidden_by_both(star, planet.radius, moon.radius, sky))
    for item in range(overlaps):
        place = int(places[item])
        hidden[place] = max(hidden[place] - waiting[item], 0.0)


class _Passage(NamedTuple):
    """One disc moving across another during an exposure."""

    outer: float
    """With `inner`, the distances between their centres at which their edges touch."""
    inner: float
    path: float
    """The furthest that it can move."""
    panel: float
    """The longest panel that may hold a contact."""


@inner
def _passage(
    radius: float, other: float, path: float, brightness: float, tolerance: float
) -> _Passage:
    if radius * other == 0:
        return _Passage(-_FAR, 0.0, 0.0, 1.0)
    sharpness = _CONTACT_ERROR * brightness * math.sqrt(min(radius, other))
    panel = (tolerance * path / sharpness) ** 0.4
    return _Passage(radius + other, abs(radius - other), path, max(panel, 1e-12))


@inline
def _panels_for(passage: _Passage, square: Lanes) -> tuple[Mask, Lanes]:
    """Whether the discs can meet in an exposure, and how many panels it then needs."""
    distance = sqrt(square)
    meets = distance < passage.outer + passage.path / 2
    gap = minimum(absolute(distance - passage.outer), absolute(distance - passage.inner))
    gap = maximum(gap - passage.path / 2, 0.0)
    panel = sqrt(passage.panel * (passage.panel + _PANEL_GROWTH * gap))
    return meets, where(meets, passage.path / panel, 0.0)


@inner
def _count_panels(
    scene: Scene, exposure: float, tolerance: float, elapsed: Pointer, count: int, panels: Pointer
) -> None:
    """Into how many two-node Gauss panels each exposure is split: most where edges touch."""
    system, star = scene.system, scene.star
    at_limb, at_centre = brightness_at(star, 0.4), brightness_at(star, 1.0)
    orbit, share = system.separation, system.planet_share
    drift, swing = system.barycentre.speed * exposure, orbit.speed * exposure
    planet = _passage(system.planet_radius, 1.0, drift + share * swing, at_limb, tolerance)
    moon = _passage(system.moon_radius, 1.0, drift + (1 - share) * swing, at_limb, tolerance)
    mutual = _passage(system.planet_radius, system.moon_radius, swing, 1.5 * at_centre, tolerance)
    turn = orbit.rate * exposure * math.sqrt((1 + orbit.ecc) / (1 - orbit.ecc) ** 3)
    fewest = max(turn / _TURN_PER_PANEL, 1.0)
    for start in range(0, count, WIDTH):
        planet_square, moon_square, apart = _squares(sky_at(system, load(elapsed, start)))
        planet_transits, for_planet = _panels_for(planet, planet_square)
        moon_transits, for_moon = _panels_for(moon, moon_square)
        for_both = where(planet_transits & moon_transits, _panels_for(mutual, apart)[1], 0.0)
        needed = ceil(maximum(maximum(for_planet, for_moon), maximum(for_both, fewest)))
        store(
            panels,
            start,
            where(planet_transits | moon_transits, minimum(needed, _MOST_PANELS), 0.0),
        )


@inline
def _add_nodes(middle: Lanes, panels: Lanes, exposure: float, nodes: Pointer, used: int) -> int:
    opening, length, panel = middle - exposure / 2, exposure / maximum(panels, 1.0), 0
    while count_of(panels > panel):
        for node in _GAUSS_NODES:
            pack(nodes, used, panels > panel, opening + (panel + node) * length)
            used += count_of(panels > panel)
        panel += 1
    return used


@inline
def _average(panels: Lanes, values: Pointer, used: int) -> tuple[Lanes, int]:
    result, panel = spread(0.0), 0
    while count_of(panels > panel):
        for _ in _GAUSS_NODES:
            result += unpack(values, used, panels > panel)
            used += count_of(panels > panel)
        panel += 1
    return result / maximum(2.0 * panels, 1.0), used


@inner
def hidden_during(
    scene: Scene, exposure: float, tolerance: float, elapsed: Pointer, count: int, hidden: Pointer
) -> None:
    """Fill `hidden` for `count` exposures around these times. `count` fills whole lanes."""
    if exposure == 0:
        hidden_at(scene, elapsed, count, hidden)
        return
    panels, nodes, values = scratch(CAPACITY), scratch(CAPACITY), scratch(CAPACITY)
    _count_panels(scene, exposure, tolerance, elapsed, count, panels)
    begin = 0
    while begin < count:
        end, used = begin, 0
        while end < count and used + 2 * total(load(panels, end)) <= CAPACITY:
            used = _add_nodes(load(elapsed, end), load(panels, end), exposure, nodes, used)
            end += WIDTH
        store(nodes, used, 0.0)
        hidden_at(scene, nodes, used, values)
        used = 0
        for start in range(begin, end, WIDTH):
            mean, used = _average(load(panels, start), values, used)
            store(hidden, start, mean)
        begin = end
