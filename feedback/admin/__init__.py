"""The admin's pages for people and their work. Importing a module registers its pages."""

from feedback.admin import community, contributors, people, reviews, systems  # noqa: F401
