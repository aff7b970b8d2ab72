"""Moved to engines/neural/training/distributed."""

from xindaya.engines.neural.training.distributed.process_group import LaunchEnv, Relayed  # MOVED

Launch = LaunchEnv  # MOVED
__all__ = ["Launch", "Relayed"]
