#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace skytune {

struct BenchmarkRun {
  std::string name;
  /// Real time of one iteration: the median, if the benchmark was repeated.
  double seconds = 0;
  double iterations = 0;
  /// If not empty, why it has no time: it reported an error, or was skipped.
  std::string problem;
};

struct BenchmarkFile {
  /// As the file gives it, in ISO 8601. May be empty.
  std::string date;
  std::vector<BenchmarkRun> runs;
};

/// Reads what --benchmark_out writes. An Error names the file.
BenchmarkFile read_benchmark_file(const std::filesystem::path& file);

/// Arguments that run only the benchmark `name`, and leave its result in `file`.
/// `length` is seconds ("0.02") or, from Google Benchmark 1.8, iterations ("100x").
std::vector<std::string> benchmark_arguments(const std::string& name, const std::string& length,
                                             const std::filesystem::path& file);

}  // namespace skytune
