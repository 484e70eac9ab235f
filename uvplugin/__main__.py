import sys

from uvplugin.cli import program

sys.exit(program())
