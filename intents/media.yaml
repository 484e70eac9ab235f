# Each command has at least two words: single words turn up too often in ordinary talk.
language: en

intents:
  Play:
    data:
      - sentences:
          - "(play|start) [some|the] music"
          - "(resume|continue|unpause) <media>"
  Pause:
    data:
      - sentences:
          - "pause <media>"
  StopPlaying:
    data:
      - sentences:
          - "stop <media>"
  NextTrack:
    data:
      - sentences:
          - "[play the] next <track>"
          - "skip [this|the] <track>"
  PreviousTrack:
    data:
      - sentences:
          - "[play the] previous <track>"
          - "go back (a|one) <track>"
  VolumeUp:
    data:
      - sentences:
          - "volume up"
          - "turn (up;[the] (volume|sound|music))"
          - "(raise|increase) [the] volume"
          - "make it louder"
  VolumeDown:
    data:
      - sentences:
          - "volume down"
          - "turn (down;[the] (volume|sound|music))"
          - "(lower|decrease) [the] volume"
          - "make it quieter"
  SetVolume:
    data:
      - sentences:
          - "[set|turn] [the] volume to {percent:volume} [percent]"
  Mute:
    data:
      - sentences:
          - "mute [the] (sound|music|{player})"
  Unmute:
    data:
      - sentences:
          - "unmute [the] (sound|music|{player})"
  PlayerOn:
    data:
      - sentences:
          - "(turn|switch) (on;[the] {player})"
  PlayerOff:
    data:
      - sentences:
          - "(turn|switch) (off;[the] {player})"

lists:
  player:
    values:
      - {in: (TV|television|telly), out: tv}
      - radio

expansion_rules:
  media: "(playing|playback|[the] (music|song|movie|video|{player}))"
  track: "(track|song)"

pronunciations:
  tv: tee vee
  unmute: /AH N M Y UW T/
  unpause: /AH N P AO Z/
