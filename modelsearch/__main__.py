"""`python -m modelsearch`."""

from modelsearch.cli.main import main

main()
