#include <CLI/CLI.hpp>

#include <csignal>
#include <cstdio>
#include <deque>

#include "cli/command.h"
#include "cli/commands/commands.h"
#include "core/progress.h"
#include "core/text.h"
#include "harness/interrupt.h"
#include "harness/measure/child.h"

namespace skytune {
namespace {

void declare(CLI::App& parser, const Command& command, Invocation& invocation) {
  if (!command.example.empty()) parser.footer("Example:\n  " + command.example);
  if (!command.inputs.value_name.empty()) {
    parser.add_option(command.inputs.value_name, invocation.arguments.inputs, command.inputs.help)
        ->type_name("")
        ->required(command.inputs.required);
  }
  for (const Option& option : command.options) {
    std::string& value = invocation.arguments.options[option.name] = option.default_value;
    // There can be hundreds, and declaring one takes tens of microseconds.
    if (option.hidden && invocation.command_line.find("--" + option.name) == std::string::npos)
      continue;
    const std::string names = (option.name == "output" ? "-o,--" : "--") + option.name;
    if (option.value_name.empty()) {
      parser.add_flag_callback(names, [&value] { value = "true"; }, option.help);
    } else {
      parser.add_option(names, value, option.help)
          ->type_name(option.value_name)
          ->default_str(option.default_value)
          ->required(option.required);
    }
  }
  for (const Option& option : command.lists) {
    parser.add_option("--" + option.name, invocation.lists[option.name], option.help)
        ->type_name(option.value_name)
        ->allow_extra_args(false);
  }
}

/// CLI11 would report a misspelt option as a missing one, and suggest nothing.
void check_spelling(const std::vector<std::string>& words, const std::vector<Command>& commands) {
  if (words.empty() || words.front().starts_with('-')) return;
  Choices<const Command*> known;
  for (const Command& command : commands) known.emplace_back(command.name, &command);
  const Command& command = *choose("command", words.front(), known);

  std::vector<std::string> names{"--help"};
  for (const auto* options : {&command.options, &command.lists}) {
    for (const Option& option : *options) names.push_back("--" + option.name);
  }
  for (const std::string& word : words) {
    if (word == "--") return;
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with("--") && std::ranges::find(names, name) == names.end())
      throw unknown_name("option", name, names);
  }
}

ExitStatus dispatch(const std::vector<std::string>& words, const Program& program,
                    const std::vector<Command>& commands) {
  if (words.size() == 2 && words.front() == child_command) {
    run_child(program, words.back());
    return ExitStatus::done;
  }
  check_spelling(words, commands);
  std::string command_line = program.name;
  for (const std::string& word : words) command_line += " " + shell_quoted(word);

  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " + program.version);
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  std::deque<Invocation> invocations;
  for (const Command& command : commands) {
    invocations.push_back({.program = program, .command_line = command_line});
    CLI::App& parser = *app.add_subcommand(command.name, command.summary)->ignore_case();
    if (!words.empty() && lower_case(words.front()) == command.name)
      declare(parser, command, invocations.back());
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitStatus::done;
  }
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!app.got_subcommand(commands[i].name)) continue;
    return commands[i].run(invocations[i]);
  }
  notice(app.help());
  return ExitStatus::bad_input;
}

}  // namespace

int run_program(int count, char** arguments, const Program& program,
                std::vector<Command> commands) {
  for (const auto make :
       {knobs_command, sweep_command, merge_command, tune_command, profile_command, check_command,
        calibrate_command, history_command, report_command}) {
    commands.push_back(make(program));
  }
  return run_commands(count, arguments, program, commands);
}

std::string message_of(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const std::filesystem::filesystem_error*>(&failure))
    return fmt::format("{}: {}", error->path1().string(), error->code().message());
  return typeid(failure) == typeid(std::bad_alloc) ? "out of memory" : failure.what();
}

int run_commands(int count, char** arguments, const Program& program,
                 const std::vector<Command>& commands) {
  try {
    const ExitStatus status = dispatch({arguments + 1, arguments + count}, program, commands);
    if (std::fflush(stdout) != 0) throw file_error("standard output", "write");
    return static_cast<int>(status);
  } catch (const Interrupted& interrupt) {
    notice("Interrupted.");
    std::signal(interrupt.signal, SIG_DFL);
    std::raise(interrupt.signal);
  } catch (const std::exception& failure) {
    notice(fmt::format("{}: {}", program.name, message_of(failure)));
  }
  return static_cast<int>(ExitStatus::bad_input);
}

}  // namespace skytune
