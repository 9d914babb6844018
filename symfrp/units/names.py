"""Every word that can appear in a unit, with its name in `sizes`.

A general library of units would misread some: to Pint `cycles` is an angle, `Nm` a yarn count, and `C` a charge.
"""

Powers = dict[str, float]
"""Names of units, each with its power."""

# Capitals matter in these: a word such as "Nm" or "K" means something else in another case.
_EXACT_CASE = {
    "meter": "m",
    "nanometer": "nm",
    "newton": "N",
    "millinewton": "mN",
    "meganewton": "MN",
    "kip": "k",
    "tonne": "t",
    "gram": "g",
    "milligram": "mg",
    "second": "s",
    "millisecond": "ms",
    "hour": "h",
    "day": "d",
    "year": "y",
    "kelvin": "K",
    "degC": "C",
    "degF": "F",
    "joule": "J",
    "megajoule": "MJ",
    "watt": "W",
    "liter": "L l",
}

_ANY_CASE = {
    # Lengths
    "micrometer": "μm um micron microns micrometer micrometre",
    "millimeter": "mm millimeter millimeters millimetre millimetres 毫米",
    "centimeter": "cm centimeter centimeters centimetre centimetres",
    "decimeter": "dm",
    "meter": "meter meters metre metres 米",
    "kilometer": "km",
    "thou": "mil mils thou",
    "inch": "in inch inches",
    "foot": "ft foot feet",
    "yard": "yd yard yards",
    # Forces. A bare "ton" is left out, since it may be short, long or metric.
    "newton": "newton newtons",
    "decanewton": "dan",
    "kilonewton": "kn kilonewton kilonewtons 千牛",
    "meganewton": "meganewton",
    "force_kilogram": "kgf kp",
    "force_metric_ton": "tf tonf tonnef",
    "force_pound": "lbf",
    "kip": "kip kips klb klbf",
    # Masses, which engineers also write for their weights
    "gram": "gram grams",
    "kilogram": "kg kgs kilogram kilograms",
    "tonne": "tonne tonnes",
    "pound": "lb lbs pound pounds",
    "avoirdupois_pound": "lbm",
    "ounce": "oz",
    # Stresses
    "pascal": "pa pascal",
    "kilopascal": "kpa kilopascal",
    "megapascal": "mpa megapascal megapascals 兆帕",
    "gigapascal": "gpa gigapascal gigapascals",
    "psi": "psi",
    "ksi": "ksi",
    "megapsi": "msi mpsi",
    "bar": "bar",
    "atmosphere": "atm",
    # Times
    "second": "sec secs second seconds",
    "minute": "min mins minute minutes",
    "hour": "hr hrs hour hours 小时",
    "day": "day days tage 天",
    "week": "wk wks week weeks",
    "month": "mo month months",
    "year": "yr yrs year years 年",
    "hertz": "hz",
    # Temperatures and angles
    "degC": "°c oc degc celsius",
    "degF": "°f of degf fahrenheit",
    "kelvin": "°k kelvin",
    "degR": "°r degr rankine",
    # Differences of temperature. `spelling` rewrites Δ°C, delta degC and the like to these.
    "delta_degC": "δc",
    "delta_degF": "δf",
    "delta_degR": "δr",
    "delta_kelvin": "δk",
    "degree": "° deg degree degrees",
    "radian": "rad radian radians",
    "milliradian": "mrad",
    # Small pure numbers
    "percent": "% percent pct",
    "permille": "‰ permille millistrain mε",
    "ppm": "ppm με ue microstrain microstrains μstrain",
    # The rest
    "joule": "joule joules",
    "kilojoule": "kj",
    "kilocalorie": "kcal",
    "kilowatt": "kw",
    "mole": "mol mole",
    "liter": "liter liters litre litres",
    "milliliter": "ml",
}

COUNTS = frozenset({"cycle", "cycles", "count", "ply", "plies", "layer", "layers", "no", "nos", "pcs", "times"})
RATIOS = frozenset({"fraction", "ratio", "strain", "dimensionless", "unitless"})

_ABBREVIATIONS: dict[str, Powers] = {
    "psf": {"pound": 1, "foot": -2},
    "pcf": {"pound": 1, "foot": -3},
    "pci": {"pound": 1, "inch": -3},
    "pcy": {"pound": 1, "yard": -3},
    "plf": {"pound": 1, "foot": -1},
    "pli": {"pound": 1, "inch": -1},
    "ksf": {"kip": 1, "foot": -2},
    "kcf": {"kip": 1, "foot": -3},
    "klf": {"kip": 1, "foot": -1},
    "ksc": {"force_kilogram": 1, "centimeter": -2},
    "gsm": {"gram": 1, "meter": -2},
    "cc": {"centimeter": 3},
}

WEIGHTS = {"kilogram": "force_kilogram", "tonne": "force_metric_ton", "pound": "force_pound"}
"""The masses that may be written for forces, as in kg/cm2 or lb."""
TIMES = frozenset({"millisecond", "second", "minute", "hour", "day", "week", "month", "year"})
ANGLES = frozenset({"degree", "radian", "milliradian"})

_EXACT = {word: name for name, words in _EXACT_CASE.items() for word in words.split()}
_FOLDED = {word: name for name, words in _ANY_CASE.items() for word in words.split()}


def _moments() -> dict[str, Powers]:
    """Return the units that are a force and a lever arm written as one word: kNm, Nmm, kipft, ftlb."""
    names = {**_FOLDED, "n": "newton", "mn": "meganewton", "k": "kip", "t": "tonne", "m": "meter"}
    metric = [(force, arm) for force in ("n", "kn", "mn", "dan", "kgf", "tf") for arm in ("mm", "cm", "m")]
    customary = [(force, arm) for force in ("lb", "lbs", "lbf", "k", "kip", "kips") for arm in ("in", "ft")]
    pairs = [*metric, ("t", "m"), *customary, *((arm, force) for force, arm in customary)]
    return {first + second: {names[first]: 1, names[second]: 1} for first, second in pairs}


_COMPOUNDS = {**_ABBREVIATIONS, **_moments()}


def meaning(word: str) -> Powers | None:
    """Return the named units that one word means, with their powers; None if the word is not a unit."""
    folded = word.casefold()
    if name := _EXACT.get(word) or _FOLDED.get(folded):
        return {name: 1}
    if folded in COUNTS | RATIOS:
        return {}
    return _COMPOUNDS.get(folded)
