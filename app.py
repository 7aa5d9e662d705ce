"""Serves the dashboard from a checkout whose requirements are installed."""

from flowviz.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
