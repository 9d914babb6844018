"""The command line, as python -m symfrp."""

from symfrp.cli import main

main()
