# Home commands with device names, each beside its opposite. See benchmarks/home.py.
language: en
intents:
  TurnOn: {data: [{sentences: ["turn on [the] {name}", "turn [the] {name} on"]}]}
  TurnOff: {data: [{sentences: ["turn off [the] {name}", "turn [the] {name} off"]}]}
  Brightness: {data: [{sentences: ["set [the] {name} brightness to {0..100:level} percent"]}]}
  Color: {data: [{sentences: ["set [the] {name} to {color}"]}]}
  Open: {data: [{sentences: ["open [the] {cover}"]}]}
  Close: {data: [{sentences: ["close [the] {cover}"]}]}
  Mute: {data: [{sentences: ["mute [the] {player}"]}]}
  Unmute: {data: [{sentences: ["unmute [the] {player}"]}]}
  Start: {data: [{sentences: ["start [the] {player}", "enable [the] {player}"]}]}
  IsOn: {data: [{sentences: ["is [the] {name} on"]}]}
  IsOff: {data: [{sentences: ["is [the] {name} off"]}]}
lists:
  name:
    values: [Bed Light, Desk Lamp, Desk Fan, Ceiling Lights, Porch Light, Lamp 2, Lamp 3,
             LED Strip, Nanoleaf, Dehumidifier, Mia's Night Light, Hall Light, Wall Light]
  cover: {values: [Bedroom Blinds, Bathroom Blinds, Skylight, Patio Awning]}
  player: {values: [TV, Sonos, Kitchen Speaker, Soundbar]}
  color: {values: [red, green, blue, white, orange]}
