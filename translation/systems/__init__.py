"""Everything that translates. base.py is the interface, and each kind has a file or a folder."""
