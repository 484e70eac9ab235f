"""Builds the Cython kernels, and packs the starter. Everything else is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

KERNELS = {
    "uvplugin.acoustic._features": "ext/features.pyx",
    "uvplugin.search._viterbi": "ext/viterbi.pyx",
    "uvplugin.acoustic._phone_scores": "ext/phone_scores.pyx",
}
# Some Pythons are built with -O2, at which GCC leaves the feature loops scalar.
FLAGS = [] if sys.platform == "win32" else ["-O3"]


class WithStarter(build_py):
    """`uvplugin init` writes the checkout's own config and intents."""

    def run(self) -> None:
        super().run()
        for file in [Path("config.yaml"), *Path("intents").glob("*.yaml")]:
            target = Path(self.build_lib, "uvplugin", "starter", file)
            self.mkpath(str(target.parent))
            self.copy_file(str(file), str(target))


setup(
    ext_modules=cythonize(
        [Extension(name, [source], extra_compile_args=FLAGS) for name, source in KERNELS.items()]
    ),
    cmdclass={"build_py": WithStarter},
)
