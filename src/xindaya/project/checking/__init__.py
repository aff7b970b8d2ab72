"""Check anyone's translations with no model: pair the units of some files, and run the checks of `qa/`."""
