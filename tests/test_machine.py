import os

import pytest
from helpers import write

from nextword import machine

VERSION_2 = {
    "membership": "0::/jobs/mine\n",
    "groups/jobs/cpu.max": "50000 100000\n",
    "groups/jobs/mine/cpu.max": "max 100000\n",
    "groups/jobs/memory.max": "max\n",
    "groups/jobs/mine/memory.max": "9000\n",
    "groups/jobs/mine/memory.current": "5000\n",
    "groups/jobs/mine/memory.stat": "anon 4000\ninactive_file 1000\n",
}
VERSION_1 = {  # inside a container, its own group is the root
    "membership": "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n3:pids:/\n",
    "groups/cpu,cpuacct/cpu.cfs_quota_us": "100000\n",
    "groups/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "groups/memory/memory.limit_in_bytes": "9000\n",
    "groups/memory/memory.usage_in_bytes": "5000\n",
    "groups/memory/memory.stat": "total_inactive_file 1000\n",
}


@pytest.fixture
def pretend(monkeypatch):
    def lay_out(files):
        paths = {name: write(name, text) for name, text in files.items()}
        monkeypatch.setattr(machine, "_MEMBERSHIP", paths["membership"])
        monkeypatch.setattr(machine, "_GROUPS", paths["membership"].with_name("groups"))
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)

    return lay_out


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_hold(pretend, files):
    pretend(files)
    assert (machine.usable_cores(), machine.free_memory()) == (1, 5000)


def test_without_limits_the_whole_machine_counts(pretend):
    pretend(
        {k: v for k, v in VERSION_1.items() if "memory/" not in k}
        | {"groups/cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}
    )
    assert machine.usable_cores() == 8
    assert machine.free_memory() > 10**6
