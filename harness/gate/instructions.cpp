#include "harness/gate/instructions.h"

#include <fstream>

#include "core/text.h"

namespace skytune {

namespace fs = std::filesystem;

void require_valgrind() {
  if (find_executable("valgrind", ".").empty())
    throw Error("counting instructions needs valgrind, which is not on PATH");
}

RunOptions under_valgrind(RunOptions options, const fs::path& folder) {
  options.repetition = Repetition::once();
  options.environment["OMP_NUM_THREADS"] = "1";
  options.environment["OMP_WAIT_POLICY"] = "passive";
  // By way of the environment, since valgrind would expand any % in the folder's name.
  options.environment["SKYTUNE_COUNTS"] = fs::absolute(folder);
  options.prefix = {"valgrind",
                    "--quiet",
                    "--tool=cachegrind",
                    "--cache-sim=no",
                    "--trace-children=yes",
                    "--vgdb=no",
                    "--log-file=/dev/null",
                    "--cachegrind-out-file=%q{SKYTUNE_COUNTS}/%p",
                    "--"};
  return options;
}

double instructions_counted_in(const fs::path& folder) {
  constexpr std::string_view mark = "summary:";
  double total = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    std::ifstream text(file.path());
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with(mark)) total += std::stod(line.substr(mark.size()));
    }
  }
  if (total == 0) throw Error("valgrind counted no instructions");
  return total;
}

OneCore::OneCore() {
  sched_getaffinity(0, sizeof before_, &before_);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

OneCore::~OneCore() { sched_setaffinity(0, sizeof before_, &before_); }

}  // namespace skytune
