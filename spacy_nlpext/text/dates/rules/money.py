"""Sums of money."""

from ..chart import Grammar
from ..currencies import LOWER_CASE_CODES, NAMES, SIGNS, UPPER_CASE_CODES
from ..values import Number, Quantity, scaled
from .common import CLOSERS, HAN_CLOSERS, INT, NUM
from .numerals import CLASSIFIERS

_CODES = LOWER_CASE_CODES | UPPER_CASE_CODES
# Before a number these are more often a title or a product: TOP 10, PHP 8, AMD 7800.
TITLES = ("ALL", "AMD", "BSD", "CUP", "CVE", "SDG", "TOP")
_VERSIONED = ("COP", "PHP")
_MIN_SUM = 100
# After a number these are measures.
_MEASURES = ("CUP", "KGS")
_SHORT_SCALES = {"k|grand": 10**3, "m|M|mm|mil": 10**6, "b|bil": 10**9, "t": 10**12}
_CENTS = "cent|cents|pence|penny|¢|美分"
_COUNTED = f"{CLASSIFIERS}|斤|天|小|月|年|点|分|米|十|百"


def add_rules(g: Grammar) -> None:
    add_signs(g, {})
    g.words("SHORT_SCALE", _SHORT_SCALES, anchor=False)
    for unit, names in NAMES.items():
        plurals = (f"{name}s" for name in names.split("|") if name.isascii())
        g.words("CURRENCY_NAME", {"|".join([names, *plurals]): unit}, anchor=False)
    g.rule("CURRENCY", "CURRENCY_NAME")
    g.words("MEASURE", {_CENTS: "cent"}, anchor=False)
    g.rule("AMOUNT", "−|minus|negative|负 PRICE", lambda sum: Quantity(-sum.number, sum.unit))
    g.rule("AMOUNT", f"{NUM} CODE SCALE", lambda n, unit, scale: _price(unit, n, scale))
    g.rule("NUMBER", f"{NUM} grand", lambda n: Quantity(scaled(n, 1000)), before=CLOSERS)
    for code in ("USD", "EUR", "GBP", "CHF", "SEK", "NOK", "DKK"):
        for letter, scale in (("k", 10**3), ("m", 10**6)):
            g.words("SCALED_CODE", {letter + code.lower(): (code, scale)}, anchor=False)
    g.rule("AMOUNT", f"{NUM} SCALED_CODE", lambda n, code: _price(code[0], n, code[1]))
    g.rule("AMOUNT", f"SCALED_CODE {NUM}", lambda code, n: _price(code[0], n, code[1]))
    g.rule("ONE_COIN", "a CURRENCY_NAME", lambda unit: Quantity(1, unit))
    g.rule("SLOT", "ONE_COIN")
    g.rule("AMOUNT", f"AMOUNT|ONE_COIN and|又|零? {INT} {_CENTS}|c|p", _with_cents)
    g.rule("AMOUNT", "PRICE p", lambda sum: sum if sum.unit == "GBP" else None)
    g.rule("AMOUNT", f"{INT}|a CURRENCY_NAME DIGITS|SPELLED", _with_bare_cents, before=CLOSERS)
    _yuan(g)


def add_signs(g: Grammar, own: dict[str, str]) -> None:
    """Add the sums with a sign or an ISO 4217 code. `own` has the signs that a locale claims."""
    codes = {code.lower() if code in LOWER_CASE_CODES else code: code for code in sorted(_CODES)}
    signs = {sign: unit for unit, phrases in SIGNS.items() for sign in phrases.split("|")} | own
    g.words("SIGN", signs, anchor=False)
    g.words("CURRENCY", signs, anchor=False)
    g.words("BARE_SIGN", {"$": "$", "¥": "¥", "£": "£", "kr": "kr"}, anchor=False)
    g.words("CODE", codes, anchor=False)
    g.words("CODE", {"hk": "HKD", "nz": "NZD", "au": "AUD", "nt": "TWD"}, anchor=False)
    g.words("CURRENCY", {n: code for n, code in codes.items() if n not in _MEASURES}, anchor=False)
    g.rule("MEASURE", "CURRENCY")
    g.rule("SIGN", "CODE BARE_SIGN", lambda code, _: None if code in TITLES else code)
    g.rule("PRICE", f"SIGN {NUM} SHORT_SCALE?", _price, not_before="个|年")
    g.words("PREFIX_CODE", {n: code for n, code in codes.items() if n not in TITLES}, anchor=False)
    g.rule("PRICE", f"PREFIX_CODE {NUM} SHORT_SCALE?", _coded_price)
    g.rule("PRICE", "CODE FIGURE", lambda code, n: Quantity(n, code) if n >= _MIN_SUM else None)
    g.rule("AMOUNT", "PRICE")
    g.rule("AMOUNT", "− PRICE", lambda sum: Quantity(-sum.number, sum.unit))
    g.rule("AMOUNT", "PRICE CURRENCY_NAME|CODE", _named_again)
    g.rule("AMOUNT", f"BARE_SIGN {NUM} SHORT_SCALE? CURRENCY_NAME|CODE", _specified)
    g.rule("AMOUNT", f"{NUM} SHORT_SCALE CURRENCY", lambda n, scale, unit: _price(unit, n, scale))


def _yuan(g: Grammar) -> None:
    """A yuan (元, 块) is ten jiao (角, 毛), and a jiao is ten fen (分)."""
    g.rule("AMOUNT", f"{NUM} 多? 块", lambda n: Quantity(n, "CNY") if n >= 10 else None)
    g.rule(
        "AMOUNT", "DIGITS|FIGURE 块", lambda n: Quantity(n, "CNY"), before="$|,|。|?|的|一|左|以"
    )
    digit = "HAN_DIGIT|DIGITS"
    g.rule("FEN", f"{digit} 毛|角 钱?", _fen)
    g.rule("FEN", f"{digit} 毛|角 {digit} 分 钱?", _fen)
    g.rule("FEN", f"{digit} 毛|角 {digit}", _fen, not_before=_COUNTED)
    g.rule("AFTER_YUAN", "零? FEN")
    g.rule("AFTER_YUAN", f"零? {digit} 分 钱?", lambda n: _fen(0, n), not_before="钟|之")
    g.rule("AFTER_YUAN", f"零 {digit}", lambda n: _fen(0, n), not_before=_COUNTED)
    g.rule("AFTER_YUAN", f"{digit} 钱?", _fen, not_before=_COUNTED)
    g.rule("AFTER_YUAN", "DIGITS", lambda n: n if 10 <= n < 100 else None, before=HAN_CLOSERS)
    g.rule("AMOUNT", f"人民币? {INT} 块|元|圆 AFTER_YUAN", _in_yuan)
    # Alone, 三角 is a triangle and 三毛 a name.
    g.rule("AMOUNT", f"{digit} 毛钱|角钱", lambda n: _in_yuan(0, _fen(n)))
    g.rule("AMOUNT", f"{digit} 分钱", lambda n: _in_yuan(0, _fen(0, n)))
    g.rule("AMOUNT", "FEN", lambda fen: _in_yuan(0, fen) if fen % 10 else None)
    g.rule("AMOUNT", "DIGITS 毛|角", lambda n: _in_yuan(0, _fen(n)), before=f"{HAN_CLOSERS}|一")
    g.rule("SLOT", "FEN", lambda fen: _in_yuan(0, fen))


def _price(unit: str, count: Number, scale: int | None) -> Quantity:
    return Quantity(scaled(count, scale) if scale else count, unit)


def _coded_price(code: str, count: Number, scale: int | None) -> Quantity | None:
    price = _price(code, count, scale)
    return None if code in _VERSIONED and price.number < _MIN_SUM else price


def _named_again(price: Quantity, unit: str) -> Quantity | None:
    """Read "A$5 dollars" and 人民币5元."""
    return price if unit == price.unit or (unit, price.unit[-1:]) == ("USD", "D") else None  # type: ignore[index]


def _specified(sign: str, count: Number, scale: int | None, unit: str) -> Quantity | None:
    """Read "$5 CAD" and "$5 pesos"."""
    return _price(unit, count, scale) if unit != "USD" or sign == "$" else None


def _with_cents(amount: Quantity, cents: int) -> Quantity | None:
    unit = "GBP" if amount.unit == "pound" else amount.unit
    is_whole_money = unit in _CODES and isinstance(amount.number, int) and amount.number >= 0
    return Quantity(amount.number + cents / 100, unit) if is_whole_money and cents < 100 else None


def _with_bare_cents(count: int | None, unit: str, cents: int) -> Quantity | None:
    """Read "a dollar fifty"."""
    return _with_cents(Quantity(count or 1, unit), cents) if cents >= 10 else None


def _fen(jiao: int, fen: int = 0) -> int | None:
    return 10 * jiao + fen if jiao < 10 and fen < 10 and jiao + fen else None


def _in_yuan(yuan: int, fen: int | None) -> Quantity | None:
    return Quantity(yuan + fen / 100, "CNY") if fen else None
