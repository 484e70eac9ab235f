language: en

intents:
  Fan:
    data:
      - sentences: ["fan off"]
        slots: {state: off}
