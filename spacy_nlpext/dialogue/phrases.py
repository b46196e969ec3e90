"""What every assistant says and understands without being taught, in English and Chinese."""

import re
from collections.abc import Collection

from ..text.terms import fold

_DEFAULT_TEXTS = {
    "utter_default": (
        "Sorry, I didn't understand that. Could you rephrase it?",
        "抱歉，我没听懂，能换个说法吗？",
    ),
    "utter_action_failed": (
        "Sorry, something went wrong on my side. Please try again.",
        "抱歉，我这边出了点问题，请再试一次。",
    ),
    "utter_action_unconfirmed": (
        "I can't tell whether your last request went through, so I have not sent it again. "
        "Please check before you try once more.",
        "我无法确认上一次请求是否已经完成，所以没有重复提交。请先核实，再决定是否重试。",
    ),
    "utter_form_stopped": (
        "All right, I'll stop asking. Nothing has been submitted.",
        "好的，那就不继续了，没有提交任何内容。",
    ),
    "utter_slot_changed": ("I have changed the {slot} to {value}.", "已将{slot}改为{value}。"),
    "utter_take_your_time": ("Take your time.", "好的，不着急。"),
    "utter_ask_rephrase": ("Could you put that in other words?", "能换个说法吗？"),
    "utter_suggestions": ("Did you mean one of these?", "您是想问这些吗？"),
    "utter_start_again": ("All right, let's start again.", "好的，我们重新开始。"),
    "utter_value_needed": ("I do need an answer to this one.", "这一项需要您给个具体的答复。"),
    "utter_ask": ("What is the {slot}?", "请提供{slot}。"),
    "any": ("any", "不限"),
}


def default_text(name: str, lang: str) -> str:
    """Return what is said where the domain has no response of this name, or nothing."""
    return _DEFAULT_TEXTS.get(name, ("", ""))[lang == "zh"]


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
    "unsure": _whole(
        r"(?:i )?(?:dunno|(?:don'?t|do not|can'?t|cannot) (?:know|remember|recall|say)"
        r"(?: it| yet)?)|"
        r"idk|(?:i have |i've got )?no (?:idea|clue)|(?:i'm |i am )?(?:not sure|unsure)(?: yet)?|"
        r"i (?:forgot|forget|haven't decided)(?: it| yet)?",
        "不知道|不清楚|不确定|不记得|忘了|没想好",
    ),
    "wait": _whole(
        r"wait|(?:hold|hang) on|bear with me|(?:be right back|brb)|"
        r"(?:(?:give me|gimme|i need|wait|hold on|hang on|just) "
        r"\w+(?: (?:few|couple of|more))?|a|one) "
        r"(?:moments?|min(?:ute)?s?|sec(?:ond)?s?)|"
        r"(?:let me|i'll|i will|i (?:have|need) to|i'll have to) "
        r"(?:just )?(?:think|see|look|(?:ask|check|call)(?: \w+){0,3})",
        r"稍等|等等|等(?:一下|一会儿?)|(?:给我|等我?)\w{1,3}(?:分钟|秒钟?)|"
        r"让?[先再]?(?:想想|看看|查查|考虑|问问?(?:一下)?\w{0,3})(?:一下)?",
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
_RESERVATION = re.compile(
    r"\b(?:no|not|never|but|except|wrong|wait|if|unless|provided|as long as|maybe|perhaps|probably|"
    r"possibly|might|after|before|later|first|(?:hold|hang) on|moment|let me|question)\b|n['’]t\b|"
    r"^\W*(?:is|are|was|does|did|will|would|can|could|should|do(?! (?:it|that|so)\b)) \w+ \w|"
    r"[不别错但吗等]|有问题|如果|的话|也许|可能|大概|考虑|想想|"
    r"这样啊|(?:\?|\.\.|\bhm+)\W*$"
)
_IDIOMS = re.compile(
    r"no (?:problem|worries|doubt)|why not|not bad|can['’]t wait|[没不]错|没有问题"
)
_NEGATIVE = re.compile(
    r"\b(?:no+|nope|nah|not|dont|never|wrong|incorrect|cancel|stop)\b|n['’]t\b|[不别错没否]|有问题"
)
_CANCELLING = re.compile(
    r"\b(cancel|stop|abort|forget|drop|scrap)(?: about)? (?:(?:my|our|the|this|that) )?"
    r"(?:whole )?(\w+)|(取消)(?:我的|这个|这次)?(预[订定约]|订单|申请)"
)
#: What any form may be called.
_TASKS = re.compile(
    "booking|reservation|order|request|appointment|application|form|process|thing|"
    "预[订定约]|订单|申请"
)
#: Words that take back an earlier value.
CORRECTION = re.compile(
    r"\b(?:actually|instead|rather|move|make it|make that|mean|meant|said|change|switch|"
    r"correction|oops|sorry|wait|mistake|wrong)\b|^no\b|改|换|错了|不对|不是|还是|其实|应该是|我是说",
    re.IGNORECASE,
)
#: Those of them that can hardly mean anything else.
REPLACEMENT = re.compile(
    r"\b(?:actually|instead|rather|move|make (?:it|that)|meant?|change|switch|correction|"
    r"should be)\b|^no\b|改|换|错了|不对|不是|其实|应该是|我是说",
    re.IGNORECASE,
)
#: Signs that a text tells of other people, of the past or of hearsay.
NARRATIVE = re.compile(
    r"\b(?:he|she|they|his|her|him|friends?|sister|brother|mother|mum|mom|father|dad|son|daughter|"
    r"wife|husband|partner|aunt|uncle|cousin|boss|colleague|neighbou?r|went|ago|"
    r"(?:was|were|been) (?:in|at|to|there)|used to|once|lives|told|says|hear|heard|has|"
    r"(?:got|came|just) back|i (?:love|like|hate|miss|own|work)(?! to\b| it\b)|"
    r"(?:i|we)(?:'ve| have| just)? (?:grew|lost|met|saw|spent|left|flew|bought|"
    r"(?!need|want|decid|plan|hop|chang|ask|mention|typ|enter|pick|select|intend|prefer)\w+ed))\b|"
    "[他她姐妹哥弟妈爸]|朋友|同事|同学|室友|老板|去年|上次|以前|曾经|小时候|[去来住待]过|听说|据说|"
    "长大|回来|喜欢(?!去|坐|要)",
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


def is_question(text: str) -> bool:
    """Say whether a text is worded or punctuated as a question."""
    return bool(QUESTION.search(text)) or text.rstrip().endswith(("?", "？"))


def is_hesitant(text: str) -> bool:
    """Say whether a text holds a negation, a condition, a doubt or a question."""
    return bool(_RESERVATION.search(_IDIOMS.sub("", fold(text))))


def is_negative(text: str) -> bool:
    """Say whether a text holds a negation. "No problem" and "why not" hold none."""
    return bool(_NEGATIVE.search(_IDIOMS.sub("", fold(text))))


def cancelling_verb(text: str, names: Collection[str]) -> str | None:
    """Return the verb of "cancel my booking", or of the same with one of these names."""
    folded = fold(text[: _MAX_ACT_LENGTH + 1])
    if not (match := _CANCELLING.search(folded)):
        return None
    verb, thing = filter(None, match.groups())
    rest = f"{folded[: match.start()]}{verb}{folded[match.end() :]}"
    is_task = thing in names or _TASKS.fullmatch(thing)
    return verb if is_task and dialogue_act(rest) == "cancel" else None


def dialogue_act(text: str) -> str | None:
    """Return dontcare, yes, no, restart, cancel, unsure or wait, if a message says no more."""
    if len(text) > _MAX_ACT_LENGTH:
        return None
    words = "".join(f"{word} " for word in re.findall(r"[\w']+", fold(text).replace("’", "'")))
    act = next((act for act, pattern in _ACTS.items() if pattern.fullmatch(words)), None)
    return None if act == "yes" and "?" in fold(text) else act
