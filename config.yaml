# Read when it is in the current folder, or named by --config. See docs/configuration.md.

# Files or folders of commands, relative to this file.
intents: intents

# A part of the microphone's name, or its number. The default is the system's input.
# microphone: USB

# Accepted commands always go to standard output. To send them to OpenVoiceOS as well:
# hosts:
#   ovos: {url: "ws://127.0.0.1:8181/core"}

# A folder with another phone model and its verifier. The default is the packaged one.
# model: my-model
