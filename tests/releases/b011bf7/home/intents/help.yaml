# uvplugin is no certified alarm. Keep another way to call for help.
language: en

intents:
  CallForHelp:
    urgent: true
    data:
      - sentences:
          - "help [me]"
          - "(somebody|someone) help [me]"
          - "I need help"
          - "(call for|get) help"
          - "call (an ambulance|a doctor|the doctor)"
          - "(I've|I have) fallen [and I can't get up]"
          - "I can't (get up|breathe)"
          - "(it's|this is) an emergency"
  CancelHelp:
    risk: high # a call for help must not be withdrawn by mistake
    confirm: false
    data:
      - sentences:
          - "cancel [the|my] call for help"
