"""Words commands and calls for help for a person who reads them on a phone."""

import time

from uvplugin.config.calls import STALE_S
from uvplugin.grammar.command import describe_command
from uvplugin.hosts.message import Message


def title(message: Message) -> str:
    if not (call := message.call):
        return f"{'Urgent' if message.urgent else 'Voice'} command: {message.intent}"
    kind = "Unconfirmed call" if call.doubtful else "Call"
    return f"{'TEST: ' * call.test}{kind} for help ({call.room})"


def body(message: Message) -> str:
    result, call, when = message.result, message.call, moment(message.time)
    command = describe_command(message.intent, result.slots)
    if not call:
        return f'"{result.text}" was said at {when} ({command}).'
    if call.test:
        return f"This is a test call from {call.room}, made at {when}. Nobody needs help."
    lines = [f'"{result.text}" was heard in {call.room} at {when} ({command}).']
    if call.age_s >= 60:
        late = " This message is late." * (call.age_s >= STALE_S)
        lines.append(f"That was {duration(call.age_s)} ago.{late}")
    if call.doubtful:
        lines.append("It is unconfirmed: it was not heard clearly, and nobody said yes.")
    else:
        lines.append("The caller confirmed it." if message.confirmed else "It was heard clearly.")
    if call.repeat:
        lines.append("Nobody has acknowledged it yet.")
    return "\n".join(lines)


def moment(seconds: float) -> str:
    """Formats a time in this machine's time zone."""
    return time.strftime("%H:%M on %d %b", time.localtime(seconds))


def duration(seconds: float) -> str:
    minutes = int(seconds // 60)
    count, unit = (minutes, "minute") if minutes < 120 else (minutes // 60, "hour")
    return f"{count} {unit}{'s' * (count != 1)}"
