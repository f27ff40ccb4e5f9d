// Scenes for a Kokkos with CUDA. Their kernels spin on the GPU's own clock for a known time.
#include "scenes.h"

#include <Kokkos_Core.hpp>
#include <cublas_v2.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>

using Kokkos::Profiling::popRegion;
using Kokkos::Profiling::pushRegion;

__device__ void spin_for(long microseconds) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < 1000ull * microseconds);
}

__global__ void plain_cuda_kernel(long microseconds) {
  extern __shared__ char unused[];
  spin_for(microseconds);
}

struct Spin {
  long microseconds;
  KOKKOS_FUNCTION void operator()(int) const { KOKKOS_IF_ON_DEVICE((spin_for(microseconds);)) }
};

void spin(const char *label, long microseconds, const Kokkos::Cuda &stream = {}) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::Cuda>(stream, 0, 1), Spin{microseconds});
}

void long_then_short() {
  pushRegion("step");
  for (int i = 0; i < 5; i++) {
    spin("long", 20000);
    spin("short", 100);
  }
  popRegion();
  Kokkos::fence("wait for step");
}

// Prints what CUDA's events measure round a kernel that streams through memory.
void against_events() {
  Kokkos::View<double *> a("a", 1 << 28);
  const auto sweep = KOKKOS_LAMBDA(int i) { a(i) = a(i) * 0.5 + 1; };
  Kokkos::parallel_for("warm up", a.size(), sweep);
  cudaEvent_t before, after;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  cudaEventRecord(before, Kokkos::Cuda().cuda_stream());
  for (int i = 0; i < 20; i++) Kokkos::parallel_for("sweep", a.size(), sweep);
  cudaEventRecord(after, Kokkos::Cuda().cuda_stream());
  cudaEventSynchronize(after);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, before, after);
  std::printf("%.6f\n", milliseconds * 1e-3);
}

void two_threads_two_streams() {
  spin("warm up", 1);
  const auto streams = Kokkos::Experimental::partition_space(Kokkos::Cuda(), 1, 1);
  const auto work = [&](int which, const char *region) {
    pushRegion(region);
    for (int i = 0; i < 10; i++) spin("work", 5000 * (which + 1), streams[which]);
    popRegion();
  };
  std::thread other(work, 1, "second");
  work(0, "first");
  other.join();
}

void transfers() {
  Kokkos::View<char *> device("device", 1 << 26), twin("twin", 1 << 26);
  Kokkos::View<char *, Kokkos::SharedHostPinnedSpace> pinned("pinned", 1 << 26);
  pushRegion("move");
  Kokkos::deep_copy(device, pinned);
  Kokkos::deep_copy(Kokkos::Cuda(), twin, device);
  Kokkos::deep_copy(pinned, twin);
  cudaMemset(twin.data(), 1, 1 << 20);
  popRegion();
}

void graph() {
  spin("warm up", 1);
  cudaStream_t stream;
  cudaGraph_t captured;
  cudaGraphExec_t runnable;
  cudaStreamCreate(&stream);
  pushRegion("capture");
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 3; i++) plain_cuda_kernel<<<1, 1, 0, stream>>>(2000);
  usleep(600000); // a periodic flush falls inside the capture, and must not break it
  if (cudaStreamEndCapture(stream, &captured) != cudaSuccess) std::exit(4);
  popRegion();
  cudaGraphInstantiate(&runnable, captured, 0);
  pushRegion("replay");
  for (int i = 0; i < 4; i++) cudaGraphLaunch(runnable, stream);
  popRegion();
}

void outside_kokkos() {
  const int size = 2048;
  Kokkos::View<double *> a("a", size * size), c("c", size * size);
  cublasHandle_t blas;
  cublasCreate(&blas);
  const double one = 1;
  pushRegion("multiply");
  for (int i = 0; i < 3; i++)
    cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, a.data(), size, a.data(),
                size, &one, c.data(), size);
  popRegion();
  pushRegion("by hand");
  plain_cuda_kernel<<<6, 64, 4096>>>(1000);
  plain_cuda_kernel<<<1, 1 << 20>>>(1000); // refused
  cudaGetLastError();
  popRegion();
  cublasDestroy(blas);
}

void crash_with_work_queued() {
  for (int i = 0; i < 3; i++) spin("finished", 10000);
  Kokkos::fence();
  sleep(1);
  for (int i = 0; i < 2; i++) spin("queued", 3000000);
  std::raise(SIGKILL);
}

void crash_while_busy() {
  for (int i = 0; i < 4000; i++) spin("steady", 500);
  std::raise(SIGKILL);
}

void burn() {
  Kokkos::View<double *> a("a", 1 << 28);
  pushRegion("burn");
  for (int i = 0; i < 1500; i++)
    Kokkos::parallel_for(
        "sweep", a.size(), KOKKOS_LAMBDA(int at) { a(at) += 1; });
  Kokkos::fence();
  popRegion();
}

void launch_many(int count) {
  for (int i = 0; i < count; i++) spin("tiny", 0);
}

int scenes_play_on_gpu(const char *name) {
  static const std::map<std::string, void (*)()> scenes = {
      {"long-then-short", long_then_short},
      {"against-events", against_events},
      {"two-streams", two_threads_two_streams},
      {"transfers", transfers},
      {"graph", graph},
      {"outside-kokkos", outside_kokkos},
      {"crash-queued", crash_with_work_queued},
      {"crash-busy", crash_while_busy},
      {"burn", burn},
      {"unfenced", [] { spin("unfenced", 300000); }},
      {"exit-hung", [] { spin("hung", 30000000), std::exit(5); }},
      {"million", [] { launch_many(1000000); }},
      {"ten-million", [] { launch_many(10000000); }},
  };
  const auto scene = scenes.find(name);
  if (scene != scenes.end()) scene->second();
  return scene != scenes.end();
}
