# Lists, rules and skip words are shared by every file in this folder.
language: en

skip_words:
  - please
  - can you
  - could you
  - would you
  - thank you

lists:
  # Put your own rooms here.
  area:
    values:
      - kitchen
      - bedroom
      - bathroom
      - {in: (living room|sitting room|lounge), out: living room}
      - dining room
      - {in: (hall|hallway), out: hall}
      - office
      - garage
      - porch
  percent:
    range: {from: 0, to: 100}

expansion_rules:
  in_area: "(in|on) the {area}"
