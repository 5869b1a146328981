#include "harness/store/report.h"

#include <cstdlib>

#include "core/output_file.h"
#include "harness/measure/process.h"

namespace skytune {

namespace fs = std::filesystem;

void build_report(const Program& program, const std::vector<fs::path>& folders,
                  const fs::path& page, bool overwrite) {
  OutputFile file(page, overwrite);
  const char* const chosen = std::getenv("SKYTUNE_PYTHON");
  // Run from the package's folder and with -E, Python finds it and ignores the user's PYTHONPATH.
  Launch launch{
      .command = {chosen != nullptr ? chosen : SKYTUNE_PYTHON, "-E", "-B", "-m", "skytune_reports"},
      .folder = program.installed("share/skytune/python")};
  for (const fs::path& folder : folders) launch.command.push_back(fs::absolute(folder));
  file.write(
      at_place("cannot build the report (SKYTUNE_PYTHON names a Python with matplotlib and Jinja2)",
               [&] { return output_of(program, launch); }));
  file.commit();
}

}  // namespace skytune
