"""X."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from xindaya.core.threads import core_count
from xindaya.engines.neural.settings import Hardware, require_pytorch
from xindaya.engines.neural.training.distributed.process_group import CURRENT_GROUP, LaunchEnv, Result


def run_on_rank_0(
    work: Callable[[int | None], Result], hardware: Hardware, facts: Mapping[str, str]
) -> Result:
    """The first process does `work`, given its threads, and all of them return or raise what it does.

    `facts` must be the same in all.
    """
    launch = LaunchEnv.read()
    if launch.world_size == 1:
        return work(hardware.threads)
    require_pytorch("PyTorch is needed to train under torchrun")
    from xindaya.engines.neural.training.distributed.torchrun import TorchrunGroup

    fair_share = max(1, min(hardware.workers, core_count() // launch.local_world_size))
    hardware = replace(hardware, threads=hardware.threads or fair_share)
    group = TorchrunGroup(launch)
    token = CURRENT_GROUP.set(group)
    try:
        return group.participate(lambda: work(hardware.threads), hardware, facts)
    finally:
        CURRENT_GROUP.reset(token)
