"""The kinds of system that are paid or remote services: LibreTranslate and chat models."""
