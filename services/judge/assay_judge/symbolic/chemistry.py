"""Chemical formulas and reactions, in which case and position are meaning."""

import re
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from assay_judge.symbolic.tree import Result

_ELEMENTS = frozenset(
    """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb
    Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg
    Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts
    Og""".split()  # noqa: SIM905
)
_WORDS = frozenset(("no", "in", "as", "at", "be", "he", "am"))
# Organic chemists write these for acetyl, propyl and tosyl.
_GROUPS = frozenset(("Ac", "Pr", "Ts", "Ar"))
_COUNT = r"(?:[1-9]\d{0,3}(?:\.\d{1,4})?|0\.\d{1,4})"
_PIECE = re.compile(rf"([A-Z][a-z]?|[)\]])({_COUNT})?|[(\[]")
_SPECIES = re.compile(r"(?P<body>[A-Za-z\d.*()\[\]]+?)(?:\^(?P<charge>\d?[+-]|[+-]\d)|(?P<sign>[+-]))?")
# The dot before water of crystallisation is often typed as a full stop or a space. Fe0.95O has a decimal point.
_ADDUCT = re.compile(r"(?<=[A-Za-z\d)\]])[.*](?=[A-Z(\[])|(?<=[A-Za-z\d)\]])[.*]((?:\d\.\d+|\d+|[nx])(?:H2O|NH3))")
_STATE = re.compile(r"\((?:s|l|g|aq)\)|[↑↓]")
_ARROW = re.compile(r"→|⇌|-+>|=+")


class _Species(NamedTuple):
    body: str
    charge: str
    atoms: Counter[str]
    """In ten-thousandths, for formulas such as La0.7Sr0.3MnO3."""


def compare_formulas(answer: str, reference: str) -> Result | None:
    """The result for two texts in plain notation, or None unless both are chemistry."""
    answer, reference = _flat(answer), _flat(reference)
    if is_compound(reference.lstrip("23456789").partition("*")[0].partition(".")[0]) and (
        answer.replace(".", "*") == reference.replace(".", "*")
    ):
        return Result.EQUAL
    if (sides := _reaction(reference)) and _reaction(answer):
        return Result.EQUAL if sides == _reaction(answer) else Result.UNKNOWN
    ours, theirs = _species(answer), _species(reference)
    if not ours or not theirs:
        return None
    # Without a raised charge, Fe3+ and NH4+ do not say where the count ends.
    if ours[:2] == theirs[:2] or (("^" not in answer or "^" not in reference) and _run_on(ours) == _run_on(theirs)):
        return Result.EQUAL
    return Result.DIFFERENT if _surely_differ(ours, theirs) else Result.UNKNOWN


def is_compound(text: str) -> bool:
    """Whether it is a formula and no product of letters: H2O or Fe, but not C_1 or KN."""
    flat = _flat(text)
    return bool(re.search(r"[A-Z][a-z]|[A-Z]\d+[A-Z]|[A-Z]{2}\d", flat) and _species(flat))


def names_element(text: str) -> bool:
    # Ce^x is a constant times an exponential.
    return any(symbol in _ELEMENTS for symbol in re.findall(r"[A-Z](?!e ?\^)[a-z](?![a-z])", text))


def _flat(text: str) -> str:
    text = re.sub(r"(?<=[\dA-Za-z)}]) +(?=\d+ ?H[_{ ]*2[} ]*O)", "*", text)
    return _ADDUCT.sub(r"*\1", re.sub(r"[ {}]|(?<!\d)_", "", text))


def _run_on(species: _Species) -> str:
    return species.body + species.charge


def _surely_differ(ours: _Species, theirs: _Species) -> bool:
    pair = (ours, theirs)
    if any(each.body.lower() in _WORDS and each.body != "NO" for each in pair):
        return False
    if ours.body != theirs.body and ours.body.lower() == theirs.body.lower():
        # Co is not CO, but NACL is only careless.
        return len(ours.body) == 2 or bool(re.search(r"\d", ours.body))
    same_elements = ours.atoms.keys() == theirs.atoms.keys()
    if any(each.body.isalpha() and each.body.isupper() and len(each.body) > 1 for each in pair):
        # Capitals alone may be initials, unless the other side is plainly a compound of the same elements.
        if not same_elements or (ours.body + theirs.body).isalpha():
            return False
    elif not same_elements:
        elements = ours.atoms.keys() | theirs.atoms.keys()
        return not ("C" in elements and elements & _GROUPS)
    if ours.atoms == theirs.atoms:
        return bool(ours.charge and theirs.charge) and ours.charge != theirs.charge
    # NdFeB names the family of Nd2Fe14B, O the element in O2, and P2O5 is P4O10.
    family = len(ours.atoms) != 2 and any(each.body.isalpha() for each in pair)
    multiple = len(ours.atoms) > 1 and len({Fraction(ours.atoms[e], theirs.atoms[e]) for e in ours.atoms}) == 1
    return not (family or multiple or bool(ours.charge) != bool(theirs.charge))


def _species(text: str) -> _Species | None:
    found = _SPECIES.fullmatch(_STATE.sub("", text))
    if not found:
        return None
    body, charge = found["body"], found["charge"] or found["sign"] or ""
    if found["sign"] and (ion := re.fullmatch(r"([A-Z][a-z]?|.+\d)(\d)", body)):
        body, charge = ion[1], ion[2] + charge
    atoms: Counter[str] = Counter()
    for place, part in enumerate(body.split("*")):
        times = re.match(r"\d{1,2}(?:\.\d{1,2})?", part) if place else None
        counted = _atoms(part[times.end() :] if times else part)
        if not counted:
            return None
        factor = Fraction(times[0] if times else 1)
        atoms.update({element: max(1, int(count * factor)) for element, count in counted.items()})
    return _Species(body, "".join(sorted(charge, reverse=True)).removeprefix("1"), atoms)


def _atoms(formula: str) -> Counter[str] | None:
    pieces = list(_PIECE.finditer(formula))
    if "".join(piece[0] for piece in pieces) != formula:
        return None
    groups: list[Counter[str]] = [Counter()]
    for piece in pieces:
        times = Fraction(piece[2] or 1)
        if not piece[1]:
            groups.append(Counter())
        elif piece[1] in _ELEMENTS:
            groups[-1][piece[1]] += int(times * 10_000)
        elif piece[1] in ")]" and len(groups) > 1:
            inner = groups.pop()
            # Fe(II) and Mn(IV) give an oxidation state.
            if inner.keys() <= {"I", "V"}:
                return None
            groups[-1].update({element: max(1, int(count * times)) for element, count in inner.items()})
        else:
            return None
    return groups[0] if len(groups) == 1 else None


def _reaction(text: str) -> list[list[tuple[str, str]]] | None:
    sides = []
    for side in _ARROW.split(text):
        terms = []
        for term in re.split(r"\+(?=[\dA-Z(\[])", side):
            formula = term.lstrip("0123456789")
            if not (species := _species(formula)):
                return None
            terms.append((term.removesuffix(formula) or "1", _run_on(species)))
        sides.append(sorted(terms))
    compounds = any(len(formula) > 2 for side in sides for _, formula in side)
    return sides if len(sides) == 2 and compounds else None
