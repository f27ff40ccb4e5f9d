"""The cases, and the findings that count as naming each one's cause.

The causes were chosen before kscope was run on any case, whether or not it had such a finding.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    name: str
    area: str
    causes: str
    is_quick: bool = False  # needs only the Serial back end, and holds on a loaded machine
    # What starts the faulty and the mended program, where the fault lies there.
    starts: tuple[str, str] | None = None

    @property
    def start(self) -> tuple[str, str]:
        ranks = "2" if self.name.startswith("gpu_") else "{workers}"
        usual = f"mpirun -np {ranks} --bind-to none" if "mpi_" in self.name else ""
        return self.starts or (usual, usual)


MPIRUN = "mpirun -np 2 --bind-to none"

CASES = [
    Case("linear_search", "host code", "host-code", is_quick=True),
    Case("ordered_map", "host code", "host-code", is_quick=True),
    Case("subview_per_row", "host code", "reference-counting"),
    Case("sleepy_poll", "host code", "sleep", is_quick=True),
    Case("threads_serial_loop", "host code", "host-code"),
    Case("flush_per_line", "I/O", "io"),
    Case("text_dump", "I/O", "io", is_quick=True),
    Case("table_reread", "I/O", "io", is_quick=True),
    Case("vector_per_cell", "memory", "host-allocation", is_quick=True),
    Case("vector_in_kernel", "memory", "host-allocation", is_quick=True),
    Case("view_per_step", "memory", "churn", is_quick=True),
    Case("growth_by_steps", "memory", "churn", is_quick=True),
    Case("zeroed_capacity", "memory", "zero-fill", is_quick=True),
    Case("copy_for_swap", "memory", "repeated-copy", is_quick=True),
    Case("resize_at_peak", "memory", "resize"),
    Case("kept_history", "memory", "hoarded-views memory-growth", is_quick=True),
    Case("strided_rows", "layout", "strided-access"),
    Case("gpu_strided_rows", "layout", "uncoalesced strided-access"),
    Case("threads_atomic_deposit", "atomics", "atomics"),
    Case("threads_atomic_counter", "atomics", "atomics"),
    Case("threads_uneven_rows", "threads", "idle-threads"),
    Case("threads_outer_loop", "threads", "idle-threads"),
    Case("threads_kernel_per_buffer", "threads", "short-kernels"),
    Case("mpi_uneven_cost", "MPI", "late-rank imbalance"),
    Case("mpi_work_on_root", "MPI", "late-rank"),
    Case("mpi_message_per_buffer", "MPI", "small-messages"),
    Case("mpi_reduction_per_value", "MPI", "small-collectives"),
    Case("mpi_late_send", "MPI", "mpi-waiting"),
    Case("gpu_mpi_unified_buffers", "MPI", "unified-buffers"),
    Case("gpu_mpi_staged_buffers", "MPI", "host-staging pageable-copies"),
    Case(
        "threads_on_one_core",
        "placement",
        "shared-core",
        starts=("mpirun -np 1 --bind-to core", "mpirun -np 1 --bind-to none"),
    ),
    Case("mpi_on_one_core", "placement", "shared-core", starts=(MPIRUN + " taskset -c 0", MPIRUN)),
    Case(
        "mpi_threads_everywhere",
        "placement",
        "oversubscribed",
        starts=(
            MPIRUN + " env OMP_PROC_BIND=false OMP_NUM_THREADS={cpus}",
            MPIRUN + " env OMP_PROC_BIND=false OMP_NUM_THREADS={half}",
        ),
    ),
    Case("unoptimized", "build", "unoptimized"),
    Case("gpu_host_loop", "GPU", "gpu-waits-for-host"),
    Case("gpu_round_trip", "GPU", "round-trips"),
    Case("gpu_view_per_step", "GPU", "gpu-waits-for-allocation churn"),
    Case("gpu_copy_per_scalar", "GPU", "gpu-waits-for-copies small-copies"),
    Case("gpu_kernel_per_buffer", "GPU", "gpu-waits-for-launches short-kernels"),
    Case("gpu_fence_per_kernel", "GPU", "gpu-waits-for-launches fence-waits"),
    Case("gpu_scalar_result", "GPU", "read-back"),
    Case("gpu_thread_per_atom", "GPU", "small-grid"),
    Case("gpu_tight_bounds", "GPU", "register-spills"),
    Case("gpu_pageable_output", "GPU", "pageable-copies"),
    Case("gpu_unified_probe", "GPU", "unified-thrashing"),
    # These came after the analysis had been changed for those above.
    Case("sort_per_step", "host code", "host-code"),
    Case("view_by_value", "host code", "reference-counting"),
    Case("open_per_record", "I/O", "io"),
    Case("threads_atomic_view", "atomics", "atomics"),
    Case("threads_lock_in_kernel", "threads", "blocked"),
    Case("mpi_output_on_root", "MPI", "late-rank io"),
    Case("gpu_mirror_for_one_value", "GPU", "repeated-copy"),
    Case("gpu_kernel_on_host", "GPU", "gpu-waits-for-host"),
]
