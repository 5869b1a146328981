#include "harness/gate/google_benchmark.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/input_file.h"
#include "core/text.h"
#include "harness/json.h"
#include "harness/search/statistics.h"

namespace skytune {
namespace {

/// The library writes bare NaN and Infinity, which JSON does not have.
std::string with_nulls(std::string_view text) {
  std::string mended;
  for (bool quoted = false; !text.empty();) {
    std::size_t length = quoted && text.front() == '\\' ? 2 : 1;
    std::string_view piece = text.substr(0, length);
    if (piece == "\"") quoted = !quoted;
    for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
      if (quoted || !text.starts_with(word)) continue;
      piece = "null";
      length = word.size();
    }
    mended += piece;
    text.remove_prefix(std::min(length, text.size()));
  }
  return mended;
}

double seconds_of(const Json& row) {
  const Choices<double> units{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const Json time = row.value("real_time", Json());
  return time.is_null()
             ? NAN
             : time.get<double>() * choose("time_unit", row.value("time_unit", "ns"), units);
}

BenchmarkRun summarise(const std::string& name, const std::vector<Json>& rows) {
  BenchmarkRun run{.name = name};
  std::vector<double> times;
  double aggregate = NAN;
  for (const Json& row : rows) {
    if (row.value("error_occurred", false))
      run.problem = row.value("error_message", "") + " (an error)";
    if (row.value("skipped", false)) run.problem = row.value("skip_message", "") + " (skipped)";
    if (row.value("run_type", "iteration") == "iteration") {
      times.push_back(seconds_of(row));
      run.iterations += row.value("iterations", 0.0);
    } else if (row.value("aggregate_name", "") == "median") {
      aggregate = seconds_of(row);
    }
  }
  run.seconds = times.empty() ? aggregate : median(times);
  run.iterations = std::max(run.iterations, 1.0);
  if (run.problem.empty() && !(run.seconds > 0)) run.problem = "it reported no time";
  return run;
}

BenchmarkFile read_document(const Json& document) {
  std::vector<std::string> names;
  std::map<std::string, std::vector<Json>> rows;
  for (const Json& row : document.at("benchmarks")) {
    // These describe a family of benchmarks, and are no run of any.
    if (row.contains("big_o") || row.contains("rms")) continue;
    const auto name = row.value("run_name", row.at("name")).get<std::string>();
    if (!rows.contains(name)) names.push_back(name);
    rows[name].push_back(row);
  }
  BenchmarkFile file{.date = document.value("context", Json::object()).value("date", "")};
  for (const std::string& name : names) file.runs.push_back(summarise(name, rows[name]));
  return file;
}

}  // namespace

BenchmarkFile read_benchmark_file(const std::filesystem::path& file) {
  const InputFile input(file);
  return at_place(file.string(), [&] {
    if (input.size() > 256'000'000) throw Error("is over 256 MB, too large for benchmark results");
    try {
      return read_document(parse_json(with_nulls(input.text())));
    } catch (const Json::exception& error) {
      throw Error("is not Google Benchmark's JSON: {}", error.what());
    }
  });
}

std::vector<std::string> benchmark_arguments(const std::string& name, const std::string& length,
                                             const std::filesystem::path& file) {
  // The filter is a POSIX extended regular expression.
  std::string pattern;
  for (const char letter : name) {
    if (std::string_view(R"(.[\()*+?{|^$)").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return {"--benchmark_filter=^" + pattern + "$", "--benchmark_min_time=" + length,
          "--benchmark_out=" + file.string(), "--benchmark_out_format=json"};
}

}  // namespace skytune
