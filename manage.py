#!/usr/bin/env python
"""The `mtreview` command, run from a checkout."""

from mtreview.cli import main

if __name__ == "__main__":
    main()
