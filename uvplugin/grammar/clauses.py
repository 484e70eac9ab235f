"""Lists the English words that show where a clause or a request begins."""

from typing import NamedTuple


class Phrases(NamedTuple):
    """A part of what is said beside a command: one of these templates, or any number of them."""

    templates: tuple[str, ...]
    is_repeated: bool = False


# These are skipped before and after an ordinary command, at a cost in nats. The network hears
# "unlock" much as "and lock", so a word counts only where it is very clear. Inside a command, they
# would pass for any unclear word, and so change its slots.
OPENERS = {"um": 3.0} | dict.fromkeys(("and", "then", "okay", "now", "so"), 7.0)
CLOSERS = {"thanks": 7.0}

ANY_SPEECH = Phrases(())
# A phrase that begins with its own subject opens a clause wherever it stands.
SUBJECTS = Phrases(
    (
        *("i", "i'm", "i've", "we", "he", "he's", "she", "she's", "my", "it", "it's", "there's"),
        *("somebody", "someone", "anybody", "anyone"),
    )
)
# Whatever follows one of these is asked for.
APPEALS = Phrases(
    (
        "please",
        "(somebody|someone|anybody|anyone)",
        "(can|could|will|would) you",
        "(quick|quickly|hurry|hurry up)",
        "(come|go|hurry|hurry up) and",
        "(i|we) (want|need) (you|somebody|someone) to",
        "for (god's|heaven's|goodness) sake",
    )
)
# These lead into a clause or a piece of advice, but do not make one of a single word.
LEAD_INS = Phrases(
    (
        "(and|but|so|then|because)",
        "(you|we) (should|must|need to|have to|ought to)",
        "(you|you'd|we|we'd) better",
    )
)
# What follows one of these is in the same clause: "had to call a doctor", "the call for help".
GOVERNORS = Phrases(
    (
        "(to|not|never|don't|didn't|won't)",
        "(i|you|we|they|he|she)",
        "(have|has|had|will|would|can|could|might)",
        "(a|the|my|your|his|her)",
    )
)
# After one of these, an ordinary command is only asked about or reported.
OPENINGS = Phrases(
    (
        "[why|when|how] (did|didn't|do|does|have|has|should|shall) (i|you|we|they|he|she)",
        "(i|you|we|they|he|she|who) [just|already]",
        "(i've|we've|you've|they've|he's|she's|i'll|we'll|they'll)",
        "(are|is|was|were) [the]",
    )
)
# These may stand between the beginning of a clause and what it says.
FILLERS = Phrases(
    (
        "(oh|ah|ow|ouch|um|hey|hello|oh no|yes|okay|well)",
        "([my] god|lord|jesus|dear|my goodness)",
        "(and|just|now|go|come)",
        "i think",
    ),
    is_repeated=True,
)
