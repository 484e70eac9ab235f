"""Names the messages between our plugin in the listener and our plugins in ovos-core."""

# Data: the transcript as "text", "device", and the message type for the answer as "reply_to".
# The answer's "messages" are those to emit, or null if the transcript is not one of ours.
CLAIM = "uvplugin.claim"
# Data: the message "types" that only verified commands may cause.
# The answer's "works" says whether ovos-core lets the guard stop a match.
GUARD = "uvplugin.guard"
HANDLED = "ovos.utterance.handled"
DEVICE = "default"  # the session of the machine's own microphone
ENCRYPTED = "uvplugin cannot use a bus that is encrypted; remove websocket.secret_key"


def skill_of(kind: str) -> str | None:
    """Returns the skill id in a message type like ``skill-id:lights.intent``."""
    skill, colon, _ = kind.partition(":")
    return skill if colon else None
