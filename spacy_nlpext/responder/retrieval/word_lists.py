"""Closed classes of English and Chinese words, which vectors tell apart badly."""

from ...text.word_lists import word_list

FUNCTION_WORDS = word_list("function_words", "questions")

#: Words so general that another in their place seldom changes what is asked.
VAGUE_WORDS = frozenset(
    """
    amount appear appears become called came cause caused causes come comes composed consist
    consists create created current currently find form formed forms found function give given
    gives go goes going gone happen happens job keep kind kinds made main make makes making method
    now number numbers occur occurs often out people person point produce produced produces
    purpose put
    reason right role see sort take taken takes thing things type types use used uses using usually
    work works
    作 用 做 形 成 产 生 发 原 因 出 现
    """.split()  # noqa: SIM905
)

NEGATIONS = word_list("negations", "questions")

#: A question with one of these is not answered by a stored question with another.
QUESTION_WORDS = {
    "who": "who",
    "whom": "who",
    "when": "when",
    "where": "where",
    "why": "why",
    "谁": "who",
}

#: What a question word says without its being spelled out.
IMPLIED_WORDS = {
    "when": ("time", "times", "hours", "date", "day", "year"),
    "where": ("place", "location", "located", "address"),
}

#: Whether a word points to a place, or from it.
DIRECTIONS = {"to": True, "into": True, "from": False, "到": True, "去": True, "从": False}

#: On each line, words in different groups exclude each other.
_CONTRASTS = """
    large larger largest big bigger biggest | small smaller smallest tiny tiniest
    long longer longest tall taller tallest | short shorter shortest
    high higher highest | low lower lowest
    fast faster fastest quickest | slow slower slowest
    hot hotter hottest warm warmer warmest | cold colder coldest cool cooler coolest
    heavy heavier heaviest | lighter lightest
    near nearer nearest closer closest | far farther farthest further furthest
    old older oldest | young younger youngest new newer newest
    strong stronger strongest | weak weaker weakest
    hard harder hardest | soft softer softest | easy easier easiest
    good better best | bad worse worst
    most more maximum max | least less fewest fewer minimum min
    early earlier earliest | late later latest
    increase increases raise rise | decrease decreases reduce fall
    open opens opening | close closes closing closed
    start starts begin begins | stop stops end ends finish
    arrive arrives arrival | depart departs departure leave leaves
    buy purchase | sell
    add | remove delete
    send | receive
    import imports | export exports
    upload | download
    upgrade | downgrade
    enable | disable
    login | logout
    deposit | withdraw
    boil boils boiling | freeze freezes freezing | melt melts melting
    positive | negative
    before | after
    above | below
    inner inside internal indoor | outer outside external outdoor
    on | off
    up | down
    left | right
    male man men boy boys | female woman women girl girls
    north northern | south southern | east eastern | west western
    red | green | blue | yellow | black | white | orange | purple | brown
    first 1st | second 2nd | third 3rd | fourth 4th | fifth 5th | last
    two 2 | three 3 | four 4 | five 5 | six 6 | seven 7 | eight 8 | nine 9 | ten 10
    today | tomorrow | yesterday
    second seconds | minute minutes | hour hours | day days | week weeks | month months | year years
    monday | tuesday | wednesday | thursday | friday | saturday | sunday
    january | february | march | april | june | july | august | september | october | november | december
    spring | summer | autumn | winter
"""  # noqa: E501


def _opposites() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for line in _CONTRASTS.strip().splitlines():
        groups = [set(group.split()) for group in line.split("|")]
        for group in groups:
            for word in group:
                found.setdefault(word, set()).update(*(g for g in groups if g is not group))
    return found


OPPOSITES = _opposites()

#: Beginnings that turn a word into its opposite or its sibling: ``endo|exo`` + ``thermic``.
CONTRARY_PREFIXES = frozenset(
    "un in im ir il non dis de anti a ab ex en endo exo hyper hypo micro macro pre post over under m".split()  # noqa: E501, SIM905
) | {""}
