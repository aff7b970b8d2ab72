"""An evaluation's report as one web page."""
