import os

from translation.engine.neural import requirements

# These import torch at their top. Under CI they are collected anyway, and so fail without it.
collect_ignore_glob = [] if requirements.installed() or os.environ.get("CI") else ["test_*.py"]
