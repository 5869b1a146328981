#include "jobs/match/plan.h"

#include <algorithm>

namespace skytune {
namespace {

using Kind = OutputColumn::Kind;

/// To two figures.
std::string roughly(double count) {
  if (count < 10) return fmt::format("{:.2g}", count);
  const double unit = std::pow(10, std::floor(std::log10(count)) - 1);
  return with_commas(static_cast<std::uint64_t>(std::round(count / unit) * unit));
}

}  // namespace

MatchPlan::MatchPlan(const Arguments& arguments) : request(arguments) {
  for (const std::string& input : arguments.inputs)
    inputs.emplace_back(arguments, input, std::to_string(inputs.size() + 1), request.moving);
  check_inputs();
  plan_columns();
}

bool MatchPlan::can_repeat(std::size_t side) const {
  const MatchProblem& problem = request.problem;
  return problem.find == Find::all || problem.nearest > 1 ||
         problem.find == (side == 0 ? Find::best2 : Find::best1);
}

bool MatchPlan::has_groups(std::size_t table) const {
  return std::ranges::any_of(columns_, [&](const OutputColumn& column) {
    return column.table == table &&
           (column.kind == Kind::group_id || column.kind == Kind::group_size);
  });
}

void MatchPlan::check_inputs() const {
  const MatchInput& first = inputs.front();
  if (request.moving && std::ranges::none_of(inputs, &MatchInput::has_motion))
    throw Error(
        "an epoch is given, but no table has proper motions by UCD or name; give their columns "
        "with --pmra1 and --pmdec1");
  for (std::size_t table = 1; table < inputs.size(); ++table) {
    const MatchInput& other = inputs[table];
    if (first.has_key() != other.has_key()) throw Error("give both --key1 and --key{}", table + 1);
    if (request.problem.radius == 180 && request.has_errors && !first.has_errors() &&
        !other.has_errors())
      throw Error("give --error1, --error{} or --radius", table + 1);
    if (request.epoch || (!first.has_motion() && !other.has_motion())) continue;
    if (first.has_motion() && other.has_motion())
      throw Error(
          "{} and {} both have proper motions; give the epoch to compare them at with --epoch",
          first.name(), other.name());
    if (!first.has_epochs() || !other.has_epochs())
      throw Error(
          "give the epoch to move to: a common one with --epoch, or the other table's with "
          "--epoch{}",
          first.has_motion() ? table + 1 : 1);
  }
}

void MatchPlan::plan_columns() {
  for (std::size_t table = 0; table < inputs.size(); ++table) {
    if (request.pairs_only) {
      columns_.push_back({fmt::format("Row_{}", table + 1), Kind::row_number, table});
    } else {
      std::ranges::move(input_columns(inputs[table].schema(), table), std::back_inserter(columns_));
    }
  }
  for (std::size_t table = 1; table < inputs.size(); ++table) {
    const std::string number = inputs.size() == 2 ? "" : fmt::format("_{}", table + 1);
    if (!request.pairs_only && (can_repeat(0) || can_repeat(1)))
      columns_.insert(columns_.end(), {{"GroupID" + number, Kind::group_id, table},
                                       {"GroupSize" + number, Kind::group_size, table}});
    columns_.push_back({separation_column + number, Kind::separation, table});
  }
  make_names_unique(columns_);
  columns_ = choose_output_columns(columns_, request.columns);
  for (const OutputColumn& column : columns_) {
    if (column.kind == Kind::input) inputs[column.table].want(column.index);
  }
}

TableView MatchPlan::view(const JoinedRows& rows, std::vector<JoinedTable> tables) const {
  TableView view{.rows = rows.rows};
  for (const OutputColumn& column : columns_) {
    const JoinedTable& table = tables[column.table];
    TableView::Source source{.picks = rows.in_table[column.table]};
    if (column.kind == Kind::input) {
      source.field = inputs[column.table].field(column.index);
      source.values = table.excerpt.column(column.index);
    } else if (column.kind == Kind::row_number) {
      source.field = make_field(
          "", arrow::int64(),
          {{meta::ucd, "meta.record"}, {meta::description, "Row number, counted from 0"}});
      source.values = table.row_numbers
                          ? table.row_numbers
                          : cast(std::exchange(source.picks, nullptr), arrow::int64());
    } else {
      source.field =
          make_field("", arrow::float64(),
                     {{meta::unit, "arcsec"},
                      {meta::ucd, "pos.angDistance"},
                      {meta::description, "Great-circle distance between the two positions"}});
      source.values = table.separations;
      if (column.kind == Kind::group_id) source = table.groups->id;
      if (column.kind == Kind::group_size) source = table.groups->size;
      source.picks = rows.in_matches[column.table - 1];
    }
    source.field = source.field->WithName(column.name);
    view.columns.push_back(source);
  }
  return view;
}

void MatchPlan::report_gaps(std::span<const MatchTally> tallies) const {
  inputs.front().report(tallies.front().gaps[0], tallies.front().rows[0]);
  for (std::size_t table = 1; const MatchTally& tally : tallies)
    inputs[table++].report(tally.gaps[1], tally.rows[1]);
}

std::string MatchPlan::summary(std::span<const MatchTally> tallies) const {
  std::vector<std::string> lines;
  for (std::size_t table = 1; const MatchTally& tally : tallies) {
    for (std::size_t side = 0; side < 2; ++side) {
      lines.push_back(fmt::format(
          "{}; {} matched, {} unmatched", inputs[side * table].summary(tally.rows[side]),
          with_commas(tally.matched[side]), with_commas(tally.rows[side] - tally.matched[side])));
    }
    std::string line =
        fmt::format("{} within {} (--find {})", counted(tally.pairs, "pair"),
                    request.has_errors ? "their errors"
                                       : fmt::format("{:g} arcsec", request.problem.radius * 3600),
                    name_of(request.problem.find, find_modes));
    if (tally.pairs > 0)
      line += fmt::format("; median separation {:.3g} arcsec", tally.median_separation);
    lines.push_back(line + fmt::format("; about {} would lie that close by chance",
                                       roughly(tally.chance_pairs)));
    ++table;
  }
  return join(lines, "\n");
}

}  // namespace skytune
