"""Lists the words that reverse a command's meaning while sounding much like it.

The graph holds them even where the user's sentences do not. They then compete with the command,
instead of passing for a slip of the tongue.
"""

NEGATIONS = (("don't",), ("do", "not"), ("never",))
# After one of these, a call for help is only talked about. They are templates.
MENTIONS = (
    "(did|do|have|shall|should) (i|we|you|they)",  # a question
    "let me",  # an offer
    "(i|we|they) have",  # a report
    "(thanks|thank you) for [the|your]",
    "([it's|it is|this is] not [a|an]|no need (to|for))",  # a denial
)
# Outside a range, these are heard as a number inside it: "thirty" as 13, "two hundred" as 100.
NUMBERS = frozenset([*range(121), *range(130, 200, 10), *range(200, 1001, 100)])

_PAIRS = [
    ("on", "off"),
    ("up", "down"),
    ("open", "close"),
    ("start", "stop"),
    ("lock", "unlock"),
    ("locked", "unlocked"),
    ("mute", "unmute"),
    ("pause", "unpause"),
    ("arm", "disarm"),
    ("enable", "disable"),
    ("connect", "disconnect"),
    ("activate", "deactivate"),
    ("increase", "decrease"),
    ("maximum", "minimum"),
]
OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}

_STEMS = ("thir", "four", "fif", "six", "seven", "eigh", "nine")
_TENS = {f"{stem}teen": f"{stem}ty".replace("fourty", "forty") for stem in _STEMS}
TEENS_AND_TENS = _TENS | {tens: teen for teen, tens in _TENS.items()}
