"""The steps around the search: collect translation options, weigh them, and write out the result."""
