"""Percentages and measures. An amount keeps its own unit, or the smaller of its two."""

from ..chart import Grammar
from ..values import Number, Quantity, tidy
from .common import CLOSERS, INT, NUM
from .english_days import MONTHS
from .money import TITLES
from .numerals import CLASSIFIERS

#: The units that are written the same in any language.
SYMBOLS = "% °C °F ° km m cm mm m² km² m³ kg g mg L mL km/h kB MB GB TB kW kWh".split()  # noqa: SIM905
_MEASURES = {
    "%": "%|percent|per_cent|pct",
    "percentage point": "percentage_point|percentage_points|个百分点",
    "°C": "°c|℃|celsius|degrees_celsius|degrees_centigrade|degrees_c|摄氏度",
    "°F": "°f|℉|fahrenheit|degrees_fahrenheit|degrees_f|华氏度",
    "°": "°|degree|degrees",
    "km": "km|kms|kilometer|kilometers|kilometre|kilometres|公里|千米",
    "m": "m|meter|meters|metre|metres|米|公尺",
    "cm": "cm|centimeter|centimeters|centimetre|centimetres|厘米|公分",
    "mm": "mm|millimeter|millimeters|millimetre|millimetres|毫米",
    "mi": "mi|mile|miles|英里",
    "yd": "yd|yds|yard|yards",
    "ft": "ft|foot|feet|英尺",
    "in": "inch|inches|英寸",
    "m²": "m²|sqm|sq_m|square_meter|square_metre|square_meters|square_metres|平方米|平米",
    "km²": "km²|sq_km|square_kilometers|square_kilometres|平方公里|平方千米",
    "ft²": "sqft|sq_ft|square_feet",
    "mi²": "sq_mi|square_mile|square_miles|平方英里",
    "m³": "m³|cubic_meter|cubic_meters|cubic_metre|cubic_metres|立方米",
    "acre": "acre|acres|英亩",
    "ha": "hectare|hectares|公顷",
    "t": "tonne|tonnes|吨",
    "ton": "ton|tons",
    "kg": "kg|kgs|KGS|kilo|kilos|kilogram|kilograms|公斤|千克",
    "g": "g|gram|grams|克",
    "mg": "mg|milligram|milligrams|毫克",
    "lb": "lb|lbs|磅",
    "oz": "oz|ounce|ounces|盎司",
    "jin": "斤",
    "L": "l|liter|liters|litre|litres|升|公升",
    "mL": "ml|milliliter|milliliters|millilitre|millilitres|毫升",
    "fl oz": "fl_oz|fl._oz|fluid_ounce|fluid_ounces",
    "gal": "gallon|gallons|加仑",
    "cup": "cup|CUP|cups",
    "tbsp": "tbsp|tablespoon|tablespoons",
    "tsp": "tsp|teaspoon|teaspoons",
    "km/h": "km/h|km/hr|km_per_hour|km_an_hour|kph|kmh|kilometers_per_hour"
    "|kilometres_per_hour|公里每小时|公里/小时",
    "mph": "mph|miles_per_hour|miles_an_hour|miles/hour",
    "m/s": "m/s|meters_per_second|metres_per_second|米每秒|米/秒",
    "kW": "kw|kilowatt|kilowatts|千瓦",
    "kWh": "kwh|kilowatt_hours|千瓦时",
    "Mbit/s": "mbps|mbit/s",
    "kB": "kb|kilobytes",
    "MB": "mb|megabyte|megabytes",
    "GB": "gb|gigabyte|gigabytes",
    "TB": "tb|terabyte|terabytes",
    "years old": "year_old|years_old|year-old|years-old|years_of_age|岁|周岁",
}
#: How many of a smaller unit make a larger one, for "5 lb 3 oz".
_RATIOS = {("ft", "in"): 12, ("yd", "ft"): 3, ("lb", "oz"): 16, ("pound", "oz"): 16}
_RATIOS |= {("m", "cm"): 100, ("km", "m"): 1000, ("kg", "g"): 1000, ("L", "mL"): 1000}
# 成 is a tenth, but not in 成都 or 成功.
_AFTER_CHENG = "|".join("都功为员本人绩品长立年分果交就不语")


def add_rules(g: Grammar) -> None:
    g.words("MEASURE", {phrases: unit for unit, phrases in _MEASURES.items()}, anchor=False)
    months = "|".join(MONTHS.split())
    g.rule("AMOUNT", f"{NUM}|ABRIDGED -? MEASURE", Quantity, not_after=f"第|{months}")
    g.rule("AMOUNT", f"{NUM}|ABRIDGED -? MEASURE", _after_a_month, after=months)
    g.rule("AMOUNT", "PART_OF of|-? a|an MEASURE", Quantity)
    g.rule("AMOUNT", "a SHARE -? MEASURE", lambda d, unit: Quantity(1 / d, unit) if d < 5 else None)
    g.rule("AMOUNT", f"{INT}|a|an MEASURE and PART_OF", _and_a_part, not_before="of|a|an")
    g.rule("AMOUNT", f"{INT} MEASURE ,|and? {NUM} MEASURE", _in_smaller_unit)
    g.rule("AMOUNT", f"{INT} ft|foot|feet {INT} in?", _feet_and_inches, before=f"{CLOSERS}|tall")
    g.rule("AMOUNT", "DIGITS ' DIGITS \"|''", _feet_and_inches)
    g.rule("AMOUNT", f"{NUM}|AMOUNT below zero", _below_zero)

    g.rule("AMOUNT", f"百分之 {NUM}", lambda n: Quantity(n, "%"))
    g.rule("AMOUNT", f"负百分之 {NUM}", lambda n: Quantity(-n, "%"))
    g.words("AMOUNT", {"百分之百|百分百": Quantity(100, "%")})
    g.rule("AMOUNT", f"{NUM} 成 HAN_DIGIT?", _tenths, not_before=_AFTER_CHENG, not_after="第")
    g.rule("AMOUNT", f"{INT} 成半", lambda n: _tenths(n, 5))
    g.rule("AMOUNT", f"{NUM} 多|余|来 MEASURE", Quantity)
    # 一度 is "once".
    g.rule("AMOUNT", f"{NUM} 度", lambda n: Quantity(n, "°") if n != 1 else None)
    g.rule("AMOUNT", f"{INT} 米 {INT}", _with_centimetres, not_before=CLASSIFIERS)
    g.rule("AMOUNT", "一米 HAN_DIGIT HAN_DIGIT", lambda a, b: Quantity(1 + a / 10 + b / 100, "m"))
    g.rule("AMOUNT", f"{INT} 斤 {INT} 两", lambda a, b: Quantity(a + b / 10, "jin"))
    g.rule(
        "AMOUNT",
        f"{INT} MEASURE 半",
        lambda n, unit: _and_a_part(n, unit, 0.5),
        not_before="年|天|个|小|夜",
    )
    g.words("AMOUNT", {"半斤": Quantity(0.5, "jin"), "半公斤": Quantity(0.5, "kg")})


def _in_smaller_unit(count: int, unit: str, rest: Number, smaller: str) -> Quantity | None:
    ratio = _RATIOS.get((unit, smaller), 0)
    return Quantity(count * ratio + rest, smaller) if 0 < rest < ratio else None


def _feet_and_inches(feet: int, inches: int) -> Quantity | None:
    return Quantity(12 * feet + inches, "in") if inches < 12 else None


def _after_a_month(number: float, unit: str) -> Quantity | None:
    """In "on October 28 AMD announced", 28 is the day and AMD no currency."""
    return None if unit in TITLES and number <= 31 else Quantity(number, unit)


def _and_a_part(count: int | None, unit: str, part: float) -> Quantity:
    return Quantity((count or 1) + part, unit)


def _below_zero(size: Number | Quantity) -> Quantity | None:
    size = size if isinstance(size, Quantity) else Quantity(size, "°")
    return Quantity(-size.number, size.unit) if size.unit in ("°", "°C", "°F") else None


def _tenths(count: Number, hundredths: int | None) -> Quantity | None:
    """Read 三成 and 七成五."""
    return Quantity(tidy(10 * count + (hundredths or 0)), "%") if 0 < count <= 10 else None


def _with_centimetres(metres: int, rest: int) -> Quantity | None:
    """Read 一米八 and 1米75."""
    return (
        Quantity(metres + rest / (10 if rest < 10 else 100), "m")
        if metres < 10 and rest < 100
        else None
    )
