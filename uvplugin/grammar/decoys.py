"""Words that turn a command around while sounding much like it.

The graph holds them even where the user's sentences do not. They then compete with the command,
instead of passing for a slip of the tongue.
"""

NEGATIONS = (("don't",), ("do", "not"), ("never",))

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
