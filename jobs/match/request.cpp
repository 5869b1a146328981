#include "jobs/match/request.h"

#include <algorithm>

#include "core/units.h"
#include "jobs/match/input.h"
#include "jobs/positions/epoch.h"
#include "jobs/table_job.h"

namespace skytune {
namespace {

const Choices<Join> joins{{"1and2", {true, false, false}}, {"1or2", {true, true, true}},
                          {"all1", {true, true, false}},   {"all2", {true, false, true}},
                          {"1not2", {false, true, false}}, {"2not1", {false, false, true}},
                          {"1xor2", {false, true, true}}};

Find parse_find(const std::string& text) { return choose("mode", text, find_modes); }
Join parse_join(const std::string& text) { return choose("join", text, joins); }

bool is_given(const Arguments& arguments, const std::string& option) {
  return !arguments.options.at(option).empty();
}

/// For any table.
bool any_given(const Arguments& arguments, const std::string& stem) {
  for (std::size_t number = 1; number <= arguments.inputs.size(); ++number) {
    if (is_given(arguments, stem + std::to_string(number))) return true;
  }
  return false;
}

void check_tables(const Arguments& arguments) {
  const std::size_t tables = arguments.inputs.size();
  if (tables < 2 || tables > most_tables)
    throw Error("match takes two tables or more, up to {}, and was given {}", most_tables, tables);
  for (const auto& [name, value] : arguments.options) {
    const std::size_t digits = name.find_first_of("123456789");
    if (!value.empty() && digits != std::string::npos && parse_count(name.substr(digits)) > tables)
      throw Error("--{} is given, but there are only {} tables", name, tables);
  }
}

}  // namespace

std::vector<Option> match_options() {
  std::vector<Option> list = radius_options();
  list.insert(
      list.begin() + 1,
      {{.name = "find",
        .value_name = "MODE",
        .help = "Which pairs to keep: " + join(names_of(find_modes), ", ") + "; by default best",
        .check = parse_find},
       {.name = "join",
        .value_name = "JOIN",
        .help = "Which rows to write: " + join(names_of(joins), ", "),
        .default_value = "1and2",
        .check = parse_join},
       {.name = "nearest",
        .value_name = "K",
        .help =
            "Keep the K nearest partners of each row of table 1, or with --find best2 of table 2",
        .check = parse_count},
       {.name = "columns",
        .value_name = "A,B",
        .help = "The columns to write, as the output names them"},
       {.name = "pairs", .help = "Write only row numbers, from 0, and separations"}});
  list.insert(
      list.end(),
      {{.name = "key",
        .value_name = "COLUMN",
        .help = "A pair must have equal values in this column of both tables"},
       {.name = "epoch",
        .value_name = "EPOCH",
        .help = "Move tables that have proper motions to this; by default to the other table's",
        .check = parse_epoch}});
  list.push_back(skip_bad_option());
  std::ranges::move(long_run_options(), std::back_inserter(list));
  for (std::size_t number = 1; number <= most_tables; ++number) {
    for (Option& option : table_options(std::to_string(number), true)) {
      if (option.name == "ra1")
        option.help +=
            ". This and the options below are of table 1; write 2, 3, ... for the others";
      list.push_back(std::move(option));
    }
  }
  return list;
}

MatchRequest::MatchRequest(const Arguments& arguments) : columns(arguments.options.at("columns")) {
  check_tables(arguments);
  has_errors = any_given(arguments, "error");
  problem = parse_radius_options(arguments, has_errors);
  join = arguments.parse("join", parse_join);
  pairs_only = arguments.is_set("pairs");
  if (is_given(arguments, "epoch")) epoch = arguments.parse("epoch", parse_epoch);
  moving = epoch || any_given(arguments, "epoch") || any_given(arguments, "pmra") ||
           any_given(arguments, "pmdec");

  if (is_given(arguments, "nearest")) problem.find = Find::best1;
  if (is_given(arguments, "find")) problem.find = arguments.parse("find", parse_find);
  if (is_given(arguments, "nearest")) {
    problem.nearest = arguments.parse("nearest", parse_count);
    if (problem.nearest == 0) throw Error("nearest: must be at least 1");
    if (problem.find != Find::best1 && problem.find != Find::best2)
      throw Error("--nearest goes with --find best1 or best2");
  }
  if (arguments.inputs.size() == 2) return;
  if (problem.find == Find::all || problem.find == Find::best2 || problem.nearest > 1)
    throw Error(
        "with three or more tables a row of the first has one partner in each, so use --find best, "
        "best1 or mutual");
  if (join.only2 && join != parse_join("1or2"))
    throw Error("with three or more tables, --join is 1and2, all1, 1or2 or 1not2");
}

}  // namespace skytune
