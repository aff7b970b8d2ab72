"""Run the command as `python -m xindaya`."""

from xindaya.cli.main import main

main()
