language: en

intents:
  StartTimer:
    data:
      - sentences:
          - "<start_timer> for <duration>"
          - "(set|start) (a|an) <duration> timer"
      - sentences:
          - "<start_timer> for half an hour"
        slots: {minutes: 30}
      - sentences:
          - "<start_timer> for an hour"
        slots: {hours: 1}
      - sentences:
          - "<start_timer> for an hour and a half"
        slots: {hours: 1, minutes: 30}
      - sentences:
          - "<start_timer> for {hours} and a half hours"
        slots: {minutes: 30}
      - sentences:
          - "<start_timer> for a minute"
        slots: {minutes: 1}
      - sentences:
          - "<start_timer> for {minutes} and a half minutes"
        slots: {seconds: 30}
  ExtendTimer:
    data:
      - sentences:
          - "add <duration> to <timer>"
  PauseTimer:
    data:
      - sentences:
          - "pause <timer>"
  ResumeTimer:
    data:
      - sentences:
          - "(resume|continue) <timer>"
  CancelTimer:
    data:
      - sentences:
          - "(cancel|stop) <timer>"
  CancelAllTimers:
    data:
      - sentences:
          - "(cancel|stop) all [the|my] timers"
  TimerStatus:
    data:
      - sentences:
          - "how (long|much time) is left [on <timer>]"
          - "check <timer>"

lists:
  hours:
    range: {from: 1, to: 24}
  minutes:
    range: {from: 1, to: 120}
  seconds:
    range: {from: 1, to: 120}

expansion_rules:
  timer: "[the|my] timer"
  start_timer: "[(set|start) [a|the]] timer"
  duration: >-
    ({hours} hour[s] [[and] {minutes} minute[s]]
    |{minutes} minute[s] [[and] {seconds} second[s]]
    |{seconds} second[s])
