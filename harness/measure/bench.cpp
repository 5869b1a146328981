#include "harness/measure/bench.h"

#include <algorithm>
#include <chrono>

#include "core/progress.h"
#include "harness/config/placeholders.h"
#include "harness/machine.h"
#include "harness/measure/fingerprint.h"
#include "harness/measure/page_cache.h"
#include "harness/tuned/defaults.h"

namespace skytune {

namespace fs = std::filesystem;

Bench::Bench(const Program& program, const Config& config, const ProblemSpec& problem,
             const fs::path& scratch, const Build* build)
    : program_(program),
      config_(config),
      problem_(problem),
      build_(build != nullptr
                 ? *build
                 : Build{config.folder, config.folder, Program::executable(), config.command}),
      scratch_(fs::absolute(scratch)),
      run_folder_(scratch_ / "run"),
      reference_folder_(scratch_ / "reference") {
  fs::create_directories(run_folder_);
  fs::create_directories(scratch_ / "files");
  const KnobValues& first = config.space.first();
  run_steps(config.setup, "setup", first, build_);
  run_steps(problem.setup, "setup", first, build_);
  run_steps(config.reset, "reset", first, build_);

  const Placeholders values = placeholders(first, build_);
  arguments_.options = problem.options;
  for (const std::string& input : problem.inputs) {
    arguments_.inputs.push_back(input_from(config.folder, fill(input, values)));
  }
  take_fingerprints();
}

fs::path Bench::executable_of(const KnobValues& knobs, const Build& build) const {
  if (config_.workload != nullptr) return build.executable;
  return find_executable(launch_for(build.command, knobs, build).command.front(), build.folder);
}

Bench::Placeholders Bench::placeholders(const KnobValues& knobs, const Build& build) const {
  Placeholders values = config_.space.complete(knobs);
  values.insert(problem_.options.begin(), problem_.options.end());
  values["output"] = run_folder_ / "output";
  values["scratch"] = scratch_ / "files";
  values["self"] = build.executable;
  values["root"] = build.root;
  values["here"] = config_.folder;
  return values;
}

Launch Bench::launch_for(const std::vector<std::string>& command, const KnobValues& knobs,
                         const Build& build) const {
  const Placeholders values = placeholders(knobs, build);
  Launch launch{.folder = build.folder, .stderr_file = scratch_ / "stderr"};
  for (const std::string& argument : command) launch.command.push_back(fill(argument, values));
  launch.environment[tuned_variable] = "none";
  for (const auto& [name, value] : config_.environment)
    launch.environment[name] = fill(value, values);
  return launch;
}

void Bench::run_steps(const Steps& steps, const char* kind, const KnobValues& knobs,
                      const Build& build) const {
  for (const std::vector<std::string>& step : steps) {
    const Launch launch = launch_for(step, knobs, build);
    const Finished finished = run_process(program_, launch);
    if (finished.failure.empty()) continue;
    throw Error("{}: the {} step '{}' failed: {}", config_.file.string(), kind, join(step, " "),
                finished.failure);
  }
}

void Bench::take_fingerprints() {
  const auto watch = [&](const std::string& label, const fs::path& file) {
    fingerprints_[label] = hash_of_file(file);
    watched_.push_back(
        {.file = file, .modified = fs::last_write_time(file), .hash = fingerprints_[label]});
  };
  for (std::size_t i = 0; i < problem_.inputs.size(); ++i) {
    // A folder, a list or a wildcard stands for many files.
    std::vector<fs::path> files = Arguments{.inputs = {arguments_.inputs[i]}}.input_files();
    std::ranges::sort(files);
    inputs_.insert(inputs_.end(), files.begin(), files.end());
    for (std::size_t file = 0; file < files.size(); ++file) {
      const std::string which =
          files.size() == 1 ? "" : fmt::format(" (file {} of {})", file + 1, files.size());
      watch("the input " + problem_.inputs[i] + which, files[file]);
    }
  }
  if (config_.workload != nullptr) watch("the program " + program_.name, build_.executable);

  // A knob may name the program or a script, so look at the command under each value of each.
  for (const KnobValues& knobs : config_.space.one_of_each_value()) {
    const std::vector<std::string> command = launch_for(build_.command, knobs, build_).command;
    for (std::size_t i = 0; i < command.size(); ++i) {
      const std::string name = i == 0 ? command[i] : command[i].substr(command[i].find('=') + 1);
      const std::string label = (i == 0 ? "the program " : "the file ") + name;
      const fs::path file = i == 0 ? find_executable(name, config_.folder) : config_.folder / name;
      std::error_code too_long;
      if (fingerprints_.contains(label) || name.starts_with(scratch_.string()) ||
          !fs::is_regular_file(file, too_long))
        continue;
      if (i == 0) {
        watch(label, file);
      } else {
        fingerprints_[label] = hash_of_file(file);
      }
    }
  }
}

void Bench::check_files_unchanged() {
  for (Watched& watched : watched_) {
    std::error_code missing;
    const auto modified = fs::last_write_time(watched.file, missing);
    if (modified == std::exchange(watched.modified, modified) ||
        hash_of_file(watched.file) == watched.hash)
      continue;
    throw Error("{}: changed during the sweep, so new samples cannot join the old",
                watched.file.string());
  }
}

Finished Bench::run(const KnobValues& knobs, const RunOptions& options) {
  fs::remove_all(run_folder_);
  fs::create_directory(run_folder_);
  const Build& build = options.build != nullptr ? *options.build : build_;
  run_steps(config_.reset, "reset", knobs, build);
  check_files_unchanged();

  Launch launch = launch_for(build.command, knobs, build);
  launch.stdout_file = run_folder_ / "stdout";
  launch.timeout_s = options.limit_s;
  launch.memory_limit = reference_ ? config_.memory_limit : 0;
  launch.follow_memory = options.own_memory;
  for (const auto& [name, value] : options.environment) launch.environment[name] = value;
  if (config_.workload != nullptr) {
    launch.command =
        prepare_child({.workload = config_.workload->name(),
                       .arguments = arguments_,
                       .knobs = knobs,
                       .answer = run_folder_ / "answer",
                       .repetition = config_.cold ? Repetition::once() : options.repetition},
                      build.executable, scratch_);
  }
  launch.command.insert(launch.command.begin(), options.prefix.begin(), options.prefix.end());
  launch.command.insert(launch.command.end(), options.suffix.begin(), options.suffix.end());
  if (config_.cold) evict_from_cache(inputs_);
  return run_process(program_, launch);
}

void Bench::adopt_reference(const KnobValues& knobs) {
  fs::rename(run_folder_, reference_folder_);
  std::string description;
  if (config_.workload != nullptr) {
    description = config_.workload->describe(reference_folder_ / "answer");
  } else {
    std::vector<std::string> parts;
    for (const std::string& name : config_.answer_files()) {
      if (!fs::is_regular_file(reference_folder_ / name)) {
        throw Error("{}: the command did not write {{output}}{}", config_.file.string(),
                    name.substr(6));
      }
      parts.push_back(
          fmt::format("{} of {}", counted(fs::file_size(reference_folder_ / name), "byte"), name));
    }
    description = join(parts, " and ");
  }
  reference_ = {.knobs = knobs, .description = description};
}

Finished Bench::run_reference(const KnobValues& knobs, const RunOptions& options) {
  Finished finished = run(knobs, options);
  if (finished.failure.empty()) adopt_reference(knobs);
  return finished;
}

const Bench::Reference& Bench::reference() {
  if (reference_) return *reference_;
  if (config_.workload != nullptr) {
    const KnobValues plainest =
        config_.workload->knobs().active(config_.workload->knobs().plainest());
    const Finished finished = run_reference(plainest, {.repetition = Repetition::once()});
    if (finished.report.ending == Ending::exited &&
        finished.report.code == static_cast<int>(ExitStatus::bad_input)) {
      const std::string& line = finished.last_message;
      throw Error(
          "{}: {}", config_.file.string(),
          line.starts_with(program_.name + ": ") ? line.substr(program_.name.size() + 2) : line);
    }
    if (!finished.failure.empty())
      throw Error("the reference run, {}, failed: {}", label_of(plainest), finished.failure);
    return reference();
  }

  std::string first_failure;
  for (const KnobValues& knobs : config_.space.one_of_each_value()) {
    const Finished finished = run_reference(knobs, {.limit_s = config_.timeout_s});
    if (finished.failure.empty()) {
      if (!first_failure.empty())
        notice(fmt::format("{} is the reference, because {}", label_of(knobs), first_failure));
      return reference();
    }
    if (first_failure.empty())
      first_failure = fmt::format("{} failed: {}", label_of(knobs), finished.failure);
  }
  throw Error("{}: no run gave an answer to compare with; {}", config_.file.string(),
              first_failure);
}

std::optional<std::string> Bench::difference_from_reference() {
  try {
    if (config_.workload != nullptr) {
      const std::string hash = hash_of_file(run_folder_ / "answer");
      if (right_answers_.contains(hash)) return std::nullopt;
      auto difference =
          config_.workload->difference(reference_folder_ / "answer", run_folder_ / "answer");
      if (!difference) right_answers_.insert(hash);
      return difference;
    }
    const Verification& how = config_.verification;
    for (const std::string& name : config_.answer_files()) {
      if (!fs::exists(run_folder_ / name)) return name + " was not written";
      const auto difference = file_difference(reference_folder_ / name, run_folder_ / name,
                                              name == "stdout" ? how.of_stdout : how.of_output,
                                              how.tolerance, program_.tables);
      if (difference) return fmt::format("{}: {}", name, *difference);
    }
    return std::nullopt;
  } catch (const Error& unreadable) {
    return fmt::format("the answer differs and cannot be read: {}", unreadable.what());
  }
}

Sample Bench::measure(const KnobValues& knobs, const RunOptions& options) {
  if (options.verify) reference();
  Sample sample{
      .started = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch())
                     .count()};
  const Stopwatch watch;
  const double foreign_before_s = foreign_cpu_seconds();

  RunOptions limited = options;
  limited.limit_s = std::min(options.limit_s, config_.timeout_s);
  const Finished finished = run(knobs, limited);
  sample.usage = finished.report.usage;
  sample.process_s = sample.usage.wall_s;
  sample.message = finished.failure;
  if (finished.report.ending == Ending::timed_out) {
    sample.outcome = options.limit_s < config_.timeout_s ? Outcome::cut_off : Outcome::timeout;
  } else if (!finished.failure.empty()) {
    sample.outcome = Outcome::failed;
  } else if (const auto difference = options.verify ? difference_from_reference() : std::nullopt) {
    sample.outcome = Outcome::wrong;
    sample.message = *difference;
    if (options.build == nullptr &&
        config_.space.complete(knobs) == config_.space.complete(reference().knobs))
      sample.message += " (this is the reference, so its answer varies from run to run)";
  } else if (config_.workload != nullptr) {
    collect_from_child(scratch_, sample);
  }
  if (options.own_memory)
    sample.usage.peak_bytes = finished.report.resident.own_given(sample.usage.peak_bytes);
  sample.foreign_cpu_s = foreign_cpu_seconds() - foreign_before_s;
  sample.cost_s = watch.seconds();
  return sample;
}

Sample Bench::measure_or_throw(const KnobValues& knobs, const RunOptions& options) {
  Sample sample = measure(knobs, options);
  if (sample.outcome == Outcome::ok || sample.outcome == Outcome::cut_off) return sample;
  throw Error("{}: {}: {}", config_.file.string(), label_of(knobs), sample.message);
}

}  // namespace skytune
