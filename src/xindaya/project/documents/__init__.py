"""Update a translated document: read people's edits back, and translate only what its source has gained."""
