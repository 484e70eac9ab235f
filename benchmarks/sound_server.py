"""A PulseAudio of our own, with a loudspeaker whose sound is the microphone's."""

import os
from pathlib import Path


def sound_server(folder: Path) -> tuple[list[str], dict[str, str]]:
    """Its command line, and the environment for it and for its clients."""
    (folder / "alsa.conf").write_text("pcm.!default { type pulse }")
    modules = (
        f"module-native-protocol-unix socket={folder / 'socket'} auth-anonymous=1",
        "module-null-sink rate=16000 channels=1 format=s16le norewinds=1",
    )
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
    return [*command, *(f"--load={module}" for module in modules)], os.environ | {
        "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
        "PULSE_SERVER": f"unix:{folder / 'socket'}",
        **dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], str(folder)),
    }
