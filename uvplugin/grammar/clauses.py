"""Lists the English words that show where a clause or a request begins."""

from typing import NamedTuple


class Phrases(NamedTuple):
    """A part of what is said beside a command: one of these templates, or any number of them."""

    templates: tuple[str, ...]
    is_repeated: bool = False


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
