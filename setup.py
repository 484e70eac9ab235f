"""Builds the Cython kernels. Everything else is in pyproject.toml."""

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = {
    "uvplugin.acoustic._features": "ext/features.pyx",
    "uvplugin.search._viterbi": "ext/viterbi.pyx",
    "uvplugin.verify._phone_scores": "ext/phone_scores.pyx",
}

setup(ext_modules=cythonize([Extension(name, [source]) for name, source in KERNELS.items()]))
