language: en

intents:
  LightsOn:
    data:
      - sentences:
          - "<turn> on <lights>"
          - "<turn> <lights> on"
          - "<turn> [the] light[s] on <in_area>"
          - "[{area}] light[s] on"
  LightsOff:
    data:
      - sentences:
          - "<turn> (off|out) <lights>"
          - "<turn> <lights> (off|out)"
          - "<turn> [the] light[s] (off|out) <in_area>"
          - "[{area}] light[s] off"
  AllLightsOn:
    data:
      - sentences:
          - "<turn> (on;<all_lights>)"
  AllLightsOff:
    data:
      - sentences:
          - "<turn> ((off|out);<all_lights>)"
  SetBrightness:
    data:
      - sentences:
          - "(set|dim|turn) <lights> to {percent:brightness} [percent]"
          - "set [the] [{area}] [light[s]] brightness to {percent:brightness} [percent]"
      - sentences:
          - "(set|turn) <lights> to (full|maximum) [brightness]"
        slots: {brightness: 100}
  Brighten:
    data:
      - sentences:
          - "(brighten|turn up) <lights>"
          - "turn <lights> up"
          - "make <lights> brighter"
  Dim:
    data:
      - sentences:
          - "(dim|turn down) <lights>"
          - "turn <lights> down"
          - "make <lights> (dimmer|darker)"
  SetColor:
    data:
      - sentences:
          - "(set|turn|change) <lights> to {color}"
          - "(make|turn) <lights> {color}"

lists:
  color:
    values: [white, warm white, red, orange, yellow, green, blue, purple, pink]

expansion_rules:
  turn: "(turn|switch)"
  lights: "[the] ([{area}] light[s]|light[s] <in_area>)"
  all_lights: "(all [[of] the] lights|every light)"
