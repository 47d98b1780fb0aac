"""The synthetic sample's wording. `[a|b]` is a choice, and `{item}` a word from SLOTS."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Topic:
    """`hints` are vague and shared with other topics; `brings` holds the chance of each one."""

    weight: float
    phrases: tuple[str, ...]
    hints: tuple[str, ...]
    brings: dict[str, float] = field(default_factory=dict)


SLOTS = {
    "item": (
        *("kettle", "lamp", "jacket", "blender", "rug", "mirror", "backpack", "toaster"),
        *("desk chair", "radio", "teapot", "tent", "duvet", "bookcase", "clock", "printer"),
        *("camera", "vase", "bicycle pump", "frying pan", "speaker", "raincoat", "heater"),
    ),
    "when": (
        *("yesterday", "last week", "on Monday", "on Friday", "this morning", "in March"),
        *("two weeks ago", "at the weekend", "last month", "three days ago", "last night"),
    ),
    "parcel": ("parcel", "package", "order", "delivery", "box", "shipment"),
    "sum": ("£9", "£15", "£24", "£40", "£62", "£85", "£120"),
    "person": ("sister", "father", "neighbour", "daughter", "colleague", "partner", "son"),
}
OPENINGS = ("", "", "", "Hi.", "Hello.", "Good morning.", "Dear team.", "Sorry to bother you.")
CLOSINGS = ("", "", "", "Thanks.", "Please help.", "Kind regards.", "Let me know.", "Cheers.")
SMALL_TALK = (
    "I [bought|ordered|chose] the {item} {when} for my {person}",
    "my {person} [recommended|told me about|often uses] your [shop|app|website]",
    "the last {parcel} arrived [on time|early|safely] and nothing was [broken|missing]",
    "I paid {sum} [by card|online|in the app] {when}",
    "I [do not need|am not asking for] a [refund|replacement|discount]",
    "are you open [on Sundays|over the holidays|in the evening]?",
    "I have had an account [for years|since the spring|for a while]",
    "[all sorted now|never mind my last message], the {item} is [fine|here|working]",
    "I [rang|wrote|e-mailed] {when} about the {item}",
)

_WHERE = "I still do not have the {item} that I [ordered|paid for|wanted] {when}"
_UNHAPPY = "the {item} is not [what I expected|right|as it should be|good enough]"
_MONEY = "[something is wrong with|please check|I have a question about] the {sum} [payment|total]"
_STUCK = "I [cannot get any further|am stuck|keep getting an error] [online|on my phone]"
_UNDO = "I [no longer want|changed my mind about|have no use for] the {item}"
_DETAILS = "[my details|the details on my account] [are wrong|need looking at|have changed]"

TOPICS = {
    "late delivery": Topic(
        20,
        (
            "my {parcel} [was due|should have come|was promised] {when} and [is late|never came]",
            "[where is|what has happened to|any news of] my {parcel}?",
            "the tracking [page|link|number] has [not moved|said in transit] for [days|a week]",
            "the [courier|driver|van] [did not turn up|missed the slot|was delayed again]",
            "I have been waiting [ten days|for ages|a fortnight] for the {item}",
        ),
        (_WHERE,),
        {"refund": 0.2, "cancellation": 0.15, "complaint": 0.2},
    ),
    "billing": Topic(
        15,
        (
            "[you charged|you billed|you debited] my card [twice|{sum} too much|again] {when}",
            "the [invoice|receipt|bill] shows the wrong [amount|price|tax]",
            "my [card|payment] was [declined|refused] but the money [left|is gone from] my bank",
            "there is a [fee|charge] of {sum} on my statement that I do not [recognise|follow]",
        ),
        (_MONEY,),
        {"refund": 0.4, "complaint": 0.1},
    ),
    "damaged item": Topic(
        13,
        (
            "the {item} [arrived|came|turned up] [cracked|dented|scratched|in pieces|torn]",
            "the {parcel} was [crushed|soaked|ripped open] and the {item} is [broken|ruined]",
            "the {item} [stopped working|fell apart|snapped] after [a day|one use|a week]",
        ),
        (_UNHAPPY,),
        {"return": 0.35, "refund": 0.3, "safety": 0.04},
    ),
    "refund": Topic(
        7,
        (
            "I [want|would like|expect] [my money back|a refund|the {sum} back]",
            "when will the [refund|money|{sum}] [reach|be back in] my [account|bank]?",
            "please [reimburse|repay|refund] me for the {item}",
        ),
        (_MONEY, _UNDO),
    ),
    "return": Topic(
        8,
        (
            "how do I [send back|return|exchange] the {item}?",
            "please [send|e-mail] me a [returns|prepaid|postage] label",
            "can [a courier|someone|the driver] [collect|pick up|take back] the {item}?",
        ),
        (_UNDO, _UNHAPPY),
        {"refund": 0.35},
    ),
    "login": Topic(
        9,
        (
            "I cannot [log in|sign in|get into my account] since {when}",
            "the [password reset|verification|security] [link|code|e-mail] [never came|expired]",
            "my account is [locked|blocked|suspended] after [three tries|I changed phones]",
        ),
        (_STUCK, _DETAILS),
        {"app fault": 0.25, "privacy": 0.04},
    ),
    "app fault": Topic(
        8,
        (
            "the [app|website] [crashes|freezes|goes blank] when I open [my basket|an invoice]",
            "since the update the [search|checkout|tracking page] [will not load|is broken]",
            "the [pay|order|save] button does nothing on my [phone|tablet|laptop]",
        ),
        (_STUCK,),
        {"login": 0.15, "billing": 0.1},
    ),
    "wrong item": Topic(
        6,
        (
            "I ordered a {item} [but got|and you sent|and received] a {item}",
            "the {item} came in the wrong [size|colour|model]",
            "this {parcel} [is meant for someone else|holds things that I never ordered]",
        ),
        (_UNHAPPY, _WHERE),
        {"return": 0.5},
    ),
    "product question": Topic(
        8,
        (
            "does the {item} come [in blue|with a guarantee|in a larger size|with batteries]?",
            "how [heavy|wide|loud|tall] is the {item}?",
            "when will the {item} be [back in stock|available again]?",
        ),
        ("could you tell me more about the {item}?", "I am thinking about the {item}"),
        {"discount": 0.1},
    ),
    "cancellation": Topic(
        4,
        (
            "please [cancel|stop|call off] my [order|subscription|membership]",
            "do not [send|ship|dispatch] the {item}, I ordered it by mistake",
        ),
        (_UNDO,),
        {"refund": 0.4},
    ),
    "complaint": Topic(
        2,
        (
            "your [service|help desk|driver] was [rude|useless|a disgrace]",
            "this is the [third|fourth] time I have written and nobody [answers|cares]",
            "I want to speak to a [manager|supervisor]",
        ),
        (_UNHAPPY, "I am [not happy|rather disappointed]"),
    ),
    "discount": Topic(
        3,
        (
            "my [voucher|promo code|gift card] was [refused|not applied|ignored] at the checkout",
            "is there a [student|loyalty|bulk] [discount|offer] on the {item}?",
        ),
        (_MONEY,),
        {"billing": 0.3},
    ),
    "address change": Topic(
        2,
        (
            "I have moved, so please [send|redirect] the {parcel} to my new [flat|house|address]",
            "I typed the wrong [postcode|street|house number]",
        ),
        (_DETAILS,),
        {"late delivery": 0.2},
    ),
    "privacy": Topic(
        0.6,
        (
            "please [delete|erase|send me] all the [data|information] that you hold on me",
            "who gave you [permission|consent] to share my [number|address]?",
        ),
        (_DETAILS,),
    ),
    "safety": Topic(
        0.3,
        (
            "the {item} [gave off smoke|threw sparks|smelt of burning] {when}",
            "my {person} [was cut by|got a shock from|was hurt by] the {item}",
        ),
        (_UNHAPPY,),
        {"damaged item": 0.6, "complaint": 0.4},
    ),
}
