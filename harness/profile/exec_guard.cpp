// Preloaded beside the CPU profiler. Its timer outlives exec but its signal handler does not, so
// the next tick would kill any program that a wrapper script starts. These stop the timer first.

#include <dlfcn.h>
#include <sys/time.h>

namespace {

template <class... Arguments>
int exec_without_timer(const char* name, Arguments... arguments) {
  const itimerval stopped{};
  itimerval running{};
  setitimer(ITIMER_PROF, &stopped, &running);
  const int failure = reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
  setitimer(ITIMER_PROF, &running, nullptr);
  return failure;
}

}  // namespace

extern "C" {

int execve(const char* file, char* const* words, char* const* variables) {
  return exec_without_timer("execve", file, words, variables);
}
int execv(const char* file, char* const* words) { return exec_without_timer("execv", file, words); }
int execvp(const char* file, char* const* words) {
  return exec_without_timer("execvp", file, words);
}
}
