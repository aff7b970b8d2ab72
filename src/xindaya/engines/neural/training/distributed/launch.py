"""The entry point of a training job, which joins the process group if there is one.

Nothing heavy is imported.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from xindaya.core.threads import core_count
from xindaya.engines.neural.settings import Hardware, require_pytorch
from xindaya.engines.neural.training.distributed.process_group import CURRENT_GROUP, LaunchEnv, Result


def run_on_rank_0(
    work: Callable[[int | None], Result], hardware: Hardware, facts: Mapping[str, str]
) -> Result:
    """Call `work` with its number of threads on rank 0, and return or raise the same in every process.

    `facts`, such as the arguments of the call, must be the same in all.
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
