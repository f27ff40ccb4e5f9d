"""A Slurm cluster whose hosts share only this machine's files. Each has its own /dev/shm."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from support import until

HOSTS = ["head", "n1", "n2", "n3"]
SETTINGS = """ClusterName=kscope SlurmctldHost=head SlurmUser=root AuthType=auth/munge AuthInfo=socket={0}/munge
StateSaveLocation={0} SlurmdSpoolDir={0}/%n SlurmctldPidFile={0}/head.pid SlurmdPidFile={0}/%n.pid
SlurmctldLogFile={0}/head.log SlurmdLogFile={0}/%n.log ProctrackType=proctrack/linuxproc TaskPlugin=task/none
MpiDefault=pmix TmpFS=/var/tmp SelectType=select/cons_tres SelectTypeParameters=CR_CPU KillWait=10
SlurmdParameters=config_overrides SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2 MailProg=/bin/true"""
NODES = "NodeName=n[1-3] CPUs=16\nPartitionName=all Nodes=ALL Default=YES State=UP\n"
VARIABLES = {
    "TMPDIR": "/var/tmp",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_btl_tcp_if_include": "eth0",
    "OMPI_MCA_oob_tcp_if_include": "eth0",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}


class Cluster:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="kscope-slurm-"))
        self.folder.chmod(0o755)
        self.variables = os.environ | VARIABLES | {"SLURM_CONF": str(self.folder / "slurm.conf")}
        self.holders = {}

    def words(self, host, *command):
        return [
            "nsenter",
            "-t",
            str(self.holders[host].pid),
            "-n",
            "-m",
            "-u",
            f"--wd={Path.cwd()}",
            *map(str, command),
        ]

    def on(self, host, *command, check=True):
        return subprocess.run(
            self.words(host, *command),
            env=self.variables,
            capture_output=True,
            text=True,
            check=check,
            timeout=90,
        )

    def add_host(self, host):
        script = f"""hostname {host}; mount --bind {self.folder}/hosts /etc/hosts; ip link set lo up
            mount -t tmpfs none /dev/shm; mount -t tmpfs none /var/tmp; echo; exec cat"""
        self.holders[host] = subprocess.Popen(
            ["unshare", "-n", "-m", "-u", "sh", "-ec", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holders[host].stdout.readline()
        if host == "head":
            self.on("head", "ip", "link", "add", "eth0", "type", "bridge")
        else:
            self.on(
                "head",
                *f"ip link add {host} type veth peer name eth0 netns {self.holders[host].pid}".split(),
            )
            self.on("head", "ip", "link", "set", host, "master", "eth0", "up")
        self.on(host, "ip", "address", "add", f"10.99.0.{1 + HOSTS.index(host)}/24", "dev", "eth0")
        self.on(host, "ip", "link", "set", "eth0", "up")

    def start(self):
        folder = self.folder
        (folder / "slurm.conf").write_text(
            "\n".join(SETTINGS.format(folder).split()) + "\n" + NODES
        )
        (folder / "hosts").write_text(
            "127.0.0.1 localhost\n"
            + "".join(f"10.99.0.{1 + i} {host}\n" for i, host in enumerate(HOSTS))
        )
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "key").chmod(0o600)
        for host in HOSTS:
            self.add_host(host)
        files = [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "log", "seed")]
        self.on("head", "munged", "--force", f"--socket={folder}/munge", *files)
        self.on("head", "slurmctld", "-c")
        for host in HOSTS[1:]:
            self.on(host, "slurmd", "-N", host)
        until(
            lambda: self.on("head", "sinfo", "-h", "-o", "%D %t", check=False).stdout == "3 idle\n"
        )

    def kill(self, host, name=None):
        """Only what runs inside this cluster's own namespace for that host."""
        network = os.readlink(f"/proc/{self.holders[host].pid}/ns/net")
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_named = not name or (process / "comm").read_text().startswith(name)
                if is_named and os.readlink(process / "ns/net") == network:
                    os.kill(int(process.name), signal.SIGKILL)

    def stop(self):
        for host, holder in self.holders.items():
            self.kill(host)
            holder.communicate()
        shutil.rmtree(self.folder)
