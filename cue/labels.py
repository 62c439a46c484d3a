"""From a line's name, in any usual spelling, to the lines of the catalogue that it stands for."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from .lines import INDEX, LABELS, LINES, vacuum_to_air

#: Indices into the catalogue. A name of several lines stands for their sum.
Blend = tuple[int, ...]


class UnknownLineError(ValueError):
    """A name that stands for no line of the catalogue."""


class AmbiguousLineError(UnknownLineError):
    """An ion without a wavelength, where custom does not say which line is meant."""


#: Species, the wavelengths by which the feature goes, and its members.
_FEATURES = (
    ("O II", (3727, 3728), (3726, 3729)),
    ("O II", range(7324, 7328), (7323, 7332)),
    ("O II", range(7318, 7323), (7323,)),
    ("O II", (7329, 7330), (7332,)),
    ("S II", range(6720, 6728), (6716, 6731)),
    ("S II", range(4071, 4075), (4069, 4076)),
    ("C III", (1908, 1909), (1907, 1909)),
    ("C IV", (1549, 1550), (1548, 1551)),
    ("C II", (2326,), (2323.5, 2324.7, 2325.4, 2326.9, 2328.1)),
    ("O III", range(1663, 1666), (1661, 1666)),
    ("N I", (5199, 5200), (5198, 5200)),
    ("N IV", (1485,), (1483, 1486)),
    ("N V", (1240, 1241), (1239, 1243)),
    ("Mg II", range(2798, 2801), (2796, 2803)),
    ("Si III", range(1887, 1890), (1883, 1892)),
    ("Si IV", range(1396, 1401), (1394, 1403)),
    ("Al III", range(1857, 1861), (1855, 1863)),
    ("Ne IV", (2423,), (2422, 2424)),
    ("Cl III", range(5525, 5530), (5518, 5538)),
)
#: What an ion's name means by itself.
_CUSTOMARY = {
    "O II": "3727", "S II": "6725", "Ne III": "3869", "O I": "6300", "Ar III": "7136", "C III": "1908",
    "C IV": "1549", "Mg II": "2799", "N V": "1240", "Ne V": "3426",
}  # fmt: skip
_CONTESTED = ("O III", "N II", "S III", "He I", "He II")
#: And in a sum such as ``Halpha+[NII]``, where the lines beside it settle the matter.
_IN_SUMS = {"N II": (6548, 6583), "O III": (4959, 5007)}
#: Members of He I 10830, which is never resolved; only their exact labels name them.
COMPONENTS = (INDEX["He 1 1.08291m"], INDEX["He 1 1.08302m"])

_SERIES = {"ly": 1, "lyman": 1, "h": 2, "ba": 2, "p": 3, "pa": 3, "paschen": 3, "br": 4, "pf": 5, "hu": 6}
_GREEK = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta")
_STEPS = {name: step for step, name in enumerate(_GREEK, 1)} | {"a": 1, "b": 2, "g": 3, "d": 4, "eps": 5}
_HYDROGEN = re.compile(
    rf"(?:hi ?)?({'|'.join(_SERIES)}) ?({'|'.join(_STEPS)}|[7-9]|1\d)(?: ?(\d{{3,5}}(?:\.\d*)?) ?a?)?"
)
_WAVE = re.compile(r"(.*?) ?(\d+\.?\d*) ?(a|aa|ang|nm|m|um|mu|micron)?")
_EXACT = {" ".join(label.lower().split()): index for label, index in INDEX.items()}


def _plain(name: str) -> str:
    """Lower-case ASCII, without brackets, LaTeX, lambdas and underscores."""
    text = unicodedata.normalize("NFKC", name).lower().replace("μ", "u").replace("å", "a")
    text = re.sub("[α-θ]", lambda letter: _GREEK[ord(letter[0]) - ord("α")], text)
    text = re.sub(r"\\(sc|rm|text\w*|math\w+)|\\?lambda|λ|\\,|[][(){}$\\_~:-]", " ", text)
    return " ".join(text.split()).rstrip(".")


def _species(text: str) -> list[str]:
    """The species that a text could name: ``siii`` is S III or Si II."""
    text = text.replace(" ", "").removesuffix("r")
    spellings = ((line.species, (f"{line.element}{line.stage}", line.species.replace(" ", ""))) for line in LINES)
    return list(dict.fromkeys(species for species, forms in spellings if text in map(str.lower, forms)))


def _nearest(species: str, wave: float) -> int:
    return min((i for i, line in enumerate(LINES) if line.species == species), key=lambda i: abs(LINES[i].wave - wave))


def _offset(index: int, wave: float) -> float:
    """From a wavelength to a line, in air or in vacuum; air wins a near tie, and truncation is forgiven."""
    line = LINES[index]
    return min(abs(wave - line.wave), abs(wave - line.vacuum) + 0.2, 0.5 if wave == int(line.wave) else 1e9)


def _at(species: list[str], number: str, unit: str | None, formal: bool) -> Blend:
    """The line or feature of these species (or of any, if there are none) at a wavelength as written."""
    scale = {"a": 1, "n": 10}.get(unit[0], 1e4) if unit else 1e4 if float(number) < 900 else 1
    wave = float(number) * scale
    reach = max(2.0, 2e-4 * wave, scale * 10.0 ** -len(number.partition(".")[2]))
    lines = [i for i, line in enumerate(LINES) if i not in COMPONENTS and (not species or line.species in species)]
    best = min(lines, key=lambda i: _offset(i, wave), default=None)
    if best is not None and abs(wave - LINES[best].wave) < 0.5 and formal:
        return (best,)
    if wave == int(wave) or best is None or _offset(best, wave) > 0.35:
        for name, aliases, members in _FEATURES:
            if round(wave) in aliases and (name in species or (not species and (wave > 3000 or name[0] == "C"))):
                return tuple(_nearest(name, member) for member in members)
    if best is None or _offset(best, wave) > reach:
        return ()
    return (best,) if species else tuple(i for i in lines if abs(LINES[i].wave - LINES[best].wave) < 0.5)


def _hydrogen(text: str) -> Blend:
    """A line named by its series, such as ``h alpha``, ``pab`` or ``h9 3835``."""
    match = _HYDROGEN.fullmatch(text)
    if not match or text == "pa":  # a position angle
        return ()
    lower = _SERIES[match[1]]
    upper = int(match[2]) if match[2].isdigit() else lower + _STEPS[match[2]]
    wave = float(vacuum_to_air(911.7634 / (lower**-2 - upper**-2)))
    line = _nearest("H I", wave)
    agrees = abs(LINES[line].wave / wave - 1) < 2e-4 and abs(float(match[3] or wave) / wave - 1) < 1e-3
    return (line,) if agrees else ()


def _one(text: str, inherited: list[str], summed: bool, alone: bool) -> tuple[Blend, list[str]]:
    """One term of a sum, and the species that a bare wavelength after it inherits."""
    if text in _EXACT:
        return (_EXACT[text],), [LINES[_EXACT[text]].species]
    if blend := _hydrogen(text):
        return blend, []
    if not re.search(r"\d", text) and (species := _species(text)):  # N2 and O3 are ratios
        if not alone and species[0] in _IN_SUMS:
            return tuple(_nearest(species[0], wave) for wave in _IN_SUMS[species[0]]), species
        if species[0] in _CUSTOMARY:
            return _at(species[:1], _CUSTOMARY[species[0]], None, False), species
        if set(species) & set(_CONTESTED):
            raise AmbiguousLineError(f"{' or '.join(species)} has several bright lines. Add the wavelength.")
    if match := _WAVE.fullmatch(text):
        prefix, number, unit = match.groups()
        if not prefix or prefix == "blnd":
            bare = inherited or float(number) >= 900 or unit
            return _at(inherited, number, unit, bool(inherited)) if bare else (), inherited
        if species := _species(prefix):
            formal = summed or (prefix[-1] in "123456789r" and bool(unit))
            return _at(species, number, unit, formal) or _at(species, number, unit or "nm", formal), species
        if (species := _species(prefix + number[0])) and len(number) > 4:  # O35007
            return _at(species, number[1:], unit, summed), species
    return (), []


@lru_cache(4096)
def find(name: str) -> Blend:
    """The lines that a name stands for, or none."""
    if len(name) > 4000:  # longer than the sum of all lines
        return ()
    merged = re.search(r"\+$|(?<=[Am])_[mb]$", name.strip())  # PyNeb's and LiMe's marks of a blend
    text = _plain(re.sub(r"A?\+$|A_[mb]$", "", name.strip()) if merged else name)
    terms = [term.strip() for term in re.split("[+,&]", text)]
    members: list[int] = []
    species: list[str] = []
    for position, term in enumerate(terms):
        if position and re.fullmatch(r"\d\d?", term) and (previous := re.search(r"\d{4}", terms[position - 1])):
            term = previous[0][: -len(term)] + term  # 6717,31
        summed = position + 1 < len(terms) and terms[position + 1][:1].isdigit()
        blend, species = _one(term, species, summed, len(terms) == 1)
        if not blend:
            return ()
        members += blend
    return tuple(dict.fromkeys(members))


def resolve(name: str) -> Blend:
    """The lines that a name stands for. An unknown name is an error that lists the nearest lines."""
    try:
        if blend := find(name):
            return blend
    except AmbiguousLineError as error:
        raise AmbiguousLineError(f"{name!r}: {error}") from None
    if match := _WAVE.fullmatch(_plain(name)):
        wave = float(match[2]) * (1e4 if float(match[2]) < 900 else 1)
        species = _species(match[1])
        ranked = sorted(LINES, key=lambda line: abs(line.wave - wave))
        near = [line.label for line in [*[line for line in ranked if line.species in species][:2], *ranked[:3]]]
    else:
        near = difflib.get_close_matches(name[:200], [*LABELS, "Halpha", "Hbeta", "Hgamma", "Lyalpha"], cutoff=0)
    raise UnknownLineError(f"Unknown line {name!r}. The nearest are {', '.join(map(repr, dict.fromkeys(near)))}.")


def in_company(name: str, singles: Collection[int]) -> Blend:
    """What a name means in a table that names these single lines too.

    ``[OII]3727`` is the doublet; beside ``[OII]3729`` it is the other member.
    """
    blend = find(name)
    numbers = re.findall(r"\d{4}", name)
    rest = [line for line in blend if line not in singles]
    if len(blend) == 2 and len(rest) == 1 and len(numbers) == 1 and not re.search("[+,&]|_[mb]$", name):
        return (rest[0],) if _offset(rest[0], float(numbers[0])) < 2 else blend
    return blend


def name_of(blend: Iterable[int]) -> str:
    """The Cloudy labels of a blend, joined by ``+``; :func:`resolve` reads it back."""
    return "+".join(LABELS[line] for line in sorted(blend, key=lambda line: LINES[line].wave))
