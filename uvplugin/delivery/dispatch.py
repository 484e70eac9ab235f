"""Takes accepted commands to their recipients: ordinary ones once, calls until they arrive."""

import time
from collections.abc import Sequence

from uvplugin.config.calls import Acknowledgement
from uvplugin.delivery.calls.call import Call
from uvplugin.delivery.calls.calls import Calls
from uvplugin.delivery.calls.store import CallStore
from uvplugin.delivery.notices import Notices
from uvplugin.delivery.outbox import Outbox
from uvplugin.delivery.voice import Voice
from uvplugin.grammar.intents import ENDS_OF_CALL, WITHDRAWAL
from uvplugin.hosts.direct.output import Output
from uvplugin.hosts.message import Message
from uvplugin.hosts.recipient import Recipient
from uvplugin.util.health import Health

# How long a call is still tried at the end. One that is on disk holds up no restart.
CLOSING_S, RESTARTING_S = 30.0, 5.0


def takers_of_call(recipients: Sequence[Recipient], intent: str) -> list[Recipient]:
    """Returns the recipients of a call's first sending, which leaves out the second contacts."""
    return [one for one in recipients if one.takes(intent, True) and not one.is_second_contact]


class Dispatch:
    def __init__(
        self,
        recipients: Sequence[Recipient],
        store: CallStore | None,
        wanted: Acknowledgement | None,
        voice: Voice,
        health: Health,
        output: Output | None = None,
        is_output_delivery: bool = False,
    ) -> None:
        """``output`` gets every command. With no host at all, that may be the delivery."""
        self.recipients, self.voice, self._store = recipients, voice, store
        self.notices = Notices(recipients)
        self.calls = Calls(recipients, store, wanted, voice, self.notices, health, self._print_call)
        self._outboxes = [Outbox(one) for one in recipients if not one.is_second_contact]
        self._output = output
        self._printer = Outbox(output) if output else None
        self._is_output_delivery = is_output_delivery

    def takers_of_call(self, intent: str) -> list[Recipient]:
        return takers_of_call(self.recipients, intent)

    def deliver(self, message: Message, room: str) -> None:
        """Sends any command that is not a call for help."""
        if message.intent in ENDS_OF_CALL:
            self.calls.end_in(room, is_withdrawn=message.intent == WITHDRAWAL)
        for outbox in self._outboxes:
            if outbox.recipient.takes(message.intent, message.urgent):
                outbox.post(message)
        if self._printer:
            self._printer.post(message)

    def close(self, is_restart: bool = False) -> int:
        """Returns how many commands and calls were not delivered."""
        is_kept = is_restart and self._store and not self._store.has_failed
        deadline = time.monotonic() + (RESTARTING_S if is_kept else CLOSING_S)
        self.calls.send_held()
        n_lost = sum(outbox.close() for outbox in self._outboxes)
        n_unprinted = self._printer.close() if self._printer else 0
        if self._is_output_delivery and self._output and not self._output.has_lost_its_reader:
            n_lost += n_unprinted
        n_lost += len(self.calls.wait(max(deadline - time.monotonic(), 0)))
        self.calls.close()
        self.notices.close()
        self.voice.close()
        return n_lost

    def _print_call(self, call: Call) -> None:
        if self._output is None or self._printer is None:
            return
        taker = self._output.name if self._output.reaches_a_program else None

        def settle(is_printed: bool) -> None:
            if self._is_output_delivery:
                self.calls.settle(call, taker if is_printed else None)

        self._printer.post(call.message(), settle)
