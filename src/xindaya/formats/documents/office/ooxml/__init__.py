"""The parts of Office Open XML that Word, PowerPoint and Excel share: the package, runs and DrawingML."""
