#include "harness/store/report.h"

#include <cstdlib>

#include "harness/measure/process.h"
#include "harness/store/folder.h"

namespace skytune {

std::filesystem::path build_report(const Program& program, const std::filesystem::path& folder) {
  const char* const chosen = std::getenv("SKYTUNE_PYTHON");
  const ScratchFolder scratch(ScratchFolder::new_name_in(folder));
  // Run from the package's folder and with -E, Python finds it and ignores the user's PYTHONPATH.
  const Finished finished =
      run_process(program, {.command = {chosen != nullptr ? chosen : SKYTUNE_PYTHON, "-E", "-B",
                                        "-m", "skytune_reports", std::filesystem::absolute(folder)},
                            .folder = program.installed("share/skytune/python"),
                            .stderr_file = scratch.path() / "stderr"});
  if (!finished.failure.empty()) {
    throw Error(
        "{}: cannot build the report, which needs Python with matplotlib and Jinja2 "
        "(SKYTUNE_PYTHON names one): {}",
        folder.string(), finished.failure);
  }
  return folder / "report.html";
}

}  // namespace skytune
