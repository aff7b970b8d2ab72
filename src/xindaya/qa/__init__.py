"""Quality assurance: checks of a translation that need no reference, no engine and no job."""
