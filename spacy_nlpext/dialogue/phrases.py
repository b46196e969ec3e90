"""What every assistant says and understands without being taught, in English and Chinese."""

import re

from ..text.terms import fold

_STOCK = {
    "utter_default": (
        "Sorry, I didn't understand that. Could you rephrase it?",
        "抱歉，我没听懂，能换个说法吗？",
    ),
    "utter_action_failed": (
        "Sorry, something went wrong on my side. Please try again.",
        "抱歉，我这边出了点问题，请再试一次。",
    ),
    "utter_cancelled": ("All right, I have cancelled that.", "好的，已取消。"),
    "utter_start_again": ("All right, let's start again.", "好的，我们重新开始。"),
    "utter_value_needed": ("I do need an answer to this one.", "这一项需要您给个具体的答复。"),
    "utter_ask": ("What is the {slot}?", "请提供{slot}。"),
    "any": ("any", "不限"),
}


def stock_text(name: str, lang: str) -> str:
    """Return what is said where the domain has no response of this name, or nothing."""
    return _STOCK.get(name, ("", ""))[lang == "zh"]


def _whole(english: str, chinese: str, polite_only: bool = False) -> re.Pattern[str]:
    """Match a message that is one of these phrases, give or take politeness and hesitation."""
    filler = (
        "oh|um+|hmm+|well|ok|okay|no|sorry|actually|please|just|really|honestly|thanks|then|now|"
        "wait|you know what|let's|lets|let us|can we|could we|can you|i want to|i'd like to|"
        "to me|for me|with me|by me|at all"
    )
    if polite_only:
        filler = "oh|um+|hmm+|well|ok|okay|please|thanks|thank you|to me"
    around = rf"(?:(?:{filler}) |[那就我们请吧了啊呀的嗯哦都还是想要] ?|谢谢 ?)*"
    return re.compile(rf"{around}(?:(?:(?:{english}) |(?:{chinese}) ?){around}){{1,3}}")


_ACTS = {
    "dontcare": _whole(
        r"(?:i |we )?(?:really )?(?:don'?t|do not) (?:really |much )?(?:mind|care)(?: \w+){0,3}|"
        r"(?:it |that )?(?:really )?(?:doesn'?t|does not) (?:really )?matter(?: \w+)?|"
        r"(?:i have |i've got )?no (?:\w+ )?preference|(?:it )?makes no difference|"
        r"(?:i'm |i am )?not (?:fussy|picky|bothered)|(?:it's )?up to you|surprise me|"
        r"you (?:choose|pick|decide)|(?:whatever|whichever|whenever|wherever)(?: \w+){0,3}|"
        r"(?:any(?:thing|where|time)?|either)(?: (?!other|more)\w+)?"
        r"(?: is fine| is ok| is okay| is good| will do| works| would do)?",
        "随便|随意|无所谓|不限|不介意|不在乎|你定|你看着办|没有?(?:要求|偏好)|"
        r"(?:哪|什么|怎么|几|多少)?\w{0,3}都(?:行|可以|好|成)",
    ),
    "yes": _whole(
        r"y(?:es|eah?|ep|up)|sure(?: thing)?|of course|absolutely|definitely|certainly|indeed|"
        r"exactly|affirmative|confirm(?:ed)?|agreed|(?:go ahead|go for it|do it|please do)|"
        r"(?:(?:that|it|this|everything|all)(?:'s| is| looks| sounds| seems)? |looks |sounds )?"
        r"(?:right|correct|good|fine|great|perfect|alright|all right)",
        "是|对|好|行|可以|没错|没问题|确认|确定|当然|嗯",
        polite_only=True,
    ),
    "no": _whole(
        r"no|nope|nah|no way|negative|not (?:really|quite|yet|exactly|at all)|"
        r"(?:(?:that|it|this)(?:'s| is) )?(?:wrong|incorrect|not (?:right|correct|it))",
        "不|不是|不对|不行|不要|不用|否|错|有问题",
        polite_only=True,
    ),
    "restart": _whole(
        "(?:start|begin) (?:all )?(?:over|again|over again|afresh|from scratch|"
        "from the (?:beginning|start|top))|restart|reset",
        "重新开始|从头(?:再)?(?:来|开始)|重来|重新来过?",
    ),
    "cancel": _whole(
        "(?:cancel|stop|abort|forget|forget about|drop|scrap)(?: it| that| this| everything)?|"
        "quit|never ?mind",
        "取消|算了|停止|退出|不办了",
    ),
}
#: Signs that a user does not mind, in a text of folded words with single spaces.
INDIFFERENCE = re.compile(
    r"\b(?:any(?:thing|where)?|either|wh(?:at|ich|er|en)e?ver|regardless|irrelevant|surprise|"
    r"(?:dont|doesnt|not|no|isnt|without)(?: \w+){0,2} "
    r"(?:care|mind|matters?|prefer\w*|particular|specific|certain|picky|important|object|"
    r"issue))\b|"
    "随 便|无 所 谓|不 限|都 行|都 可 以"
)
YES_OR_NO = re.compile(r"\W*(?:(?:y(?:es|eah|ep)|ok(?:ay)?|sure|no(?:pe)?)\b|[是对好不行])", re.I)
_RESERVATION = re.compile(r"\b(?:no|not|never|but|except|wrong|wait)\b|n['’]t\b|[不别错但]|有问题")
_IDIOMS = re.compile(
    r"no (?:problem|worries|doubt)|why not|not bad|can['’]t wait|[没不]错|没有问题"
)
#: Words that take back an earlier value.
CORRECTION = re.compile(
    r"\b(?:actually|instead|rather|move|make it|make that|mean|meant|said|change|switch|"
    r"correction|oops|sorry|wait|mistake|wrong)\b|^no\b|改|换|错了|不对|不是|还是|应该是|我是说",
    re.IGNORECASE,
)
#: How the text before a value ends if the value is being refused.
NEGATION = re.compile(
    r"(?:(?:\bnot|n't|\binstead of|\brather than)(?: (?:from|to|on|in|at|for))?|"
    r"不是?[从去到在要]?)\s*$",
    re.IGNORECASE,
)
_OPEN = r"^\W*(?:wh(?:at|y|o|en|ere|ich)|how)\b(?! a?bout| if)|什么|怎么(?!样)|多少|哪|谁"
#: A question that yes or no cannot answer, and any question.
OPEN_QUESTION = re.compile(_OPEN, re.IGNORECASE)
QUESTION = re.compile(
    rf"{_OPEN}|^\W*(?:is|are|do|does|did|can|could|will|tell)\b|怎么样|几|吗", re.IGNORECASE
)
_MAX_ACT_LENGTH = 80


def is_reserved(text: str) -> bool:
    """Say whether a text holds a negation or a "but"."""
    return bool(_RESERVATION.search(_IDIOMS.sub("", fold(text))))


def stock_act(text: str) -> str | None:
    """Return dontcare, yes, no, restart or cancel, if that is all that a message says."""
    if len(text) > _MAX_ACT_LENGTH:
        return None
    words = "".join(f"{word} " for word in re.findall(r"[\w']+", fold(text).replace("’", "'")))
    return next((act for act, pattern in _ACTS.items() if pattern.fullmatch(words)), None)
