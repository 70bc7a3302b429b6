"""Django imports this, and each of these registers its pages."""
# ruff: noqa: F401

from translation.admin import experiments, imports, jobs, projects, sentences, synthetic, versions
