language: en

intents:
  PhoneOn:
    data:
      - sentences: ["turn on the phone"]
  Ask:
    data:
      - sentences: ["is it {what}"]
  UnlockDoor:
    risk: high
    data:
      - sentences: ["unlock the front door"]
  StopAlarm:
    group: alarm
    data:
      - sentences: [stop]
  IsLocked:
    group: doors
    data:
      - sentences: ["is the front door locked"]
        requires_context: {area: {slot: true}}

lists:
  what:
    values: [ironed]

groups: {alarm: off}
