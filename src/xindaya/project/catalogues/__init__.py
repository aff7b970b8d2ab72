"""Update a catalogue, whose messages are matched by key."""
