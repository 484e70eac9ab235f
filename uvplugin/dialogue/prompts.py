"""Lists the sentences that are spoken to a person who calls for help."""

URGENT_QUESTION = "Is it urgent?"  # it has no word of a call for help, or of an answer
NOT_CALLED = "Nobody has been called."
CALLED = "I have called for help."
UNDELIVERED = "Your call has not got through."
ACKNOWLEDGED = "Someone has seen your call."
WITHDRAWN = "Your call is withdrawn."
TESTED = "The test call got through."
