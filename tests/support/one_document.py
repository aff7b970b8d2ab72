"""A project of one document, whose model writes in capitals."""

from tests.support.projects import Folder


class OneDocument(Folder):
    """It has been synced once, unless it was given a target."""

    def __init__(self, path, source, suffix="md", target=None):
        self.source, self.target = f"en.{suffix}", f"de.{suffix}"
        super().__init__(path, [(self.source, f"{{lang}}.{suffix}")])
        self.write(self.source, source)
        if target is None:
            self.sync()
        else:
            self.write(self.target, target)

    def edit(self, old, new):
        self.replace(self.target, old, new)

    def revise(self, old, new):
        self.replace(self.source, old, new)

    def synced(self, **options):
        """Run sync, see that a fresh clone then has nothing to do, and return the target's text."""
        self.report = self.sync(**options)
        assert not self.report.failures
        clone = self.clone(self.path / ".clone")
        clone.sync()
        assert (clone.files(), clone.seen) == (self.files(), None)
        return self.text(self.target)

    def states(self):
        """The state and the author of each line of the lock file that has a translation."""
        rows = (line.split("\t") for line in self.text("xindaya.lock").split("\n") if "\t" in line)
        return [f"{row[1]} {row[2]}" for row in rows if row[4]]
