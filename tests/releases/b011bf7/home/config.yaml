# Read when it is in the current folder, or named by --config. See docs/configuration.md.

# Files or folders of commands, relative to this file.
intents: [intents, fan.yaml]

# The most commands that an hour of other people's talk may set off.
false_accepts_per_hour: 0.2

# Commands other than calls for help then count only after one of these phrases.
# wake: [hey computer]

# For a slow speaker: the longest pause inside a command.
pause_seconds: 1

# A part of the microphone's name, or its number. The default is the system's input.
# microphone: USB

# A program that speaks the questions, given on its standard input, and the wait for an answer.
# say: espeak-ng --stdin
# answer_seconds: 6

# Accepted commands always go to standard output. Each host has its page in docs/.
# hosts:
#   ovos: {url: "ws://127.0.0.1:8181/core"}
#   mqtt: {url: "mqtt://127.0.0.1:1883"}
#   home_assistant: {url: "http://127.0.0.1:8123", token: {file: ha-token}}
#   wyoming: {uri: "tcp://127.0.0.1:10300"}

# A folder with another phone model and its verifier. The default is the packaged one.
# model: my-model
