#include "jobs/stats/job.h"

#include <array>

#include "core/memory_cap.h"
#include "core/stages.h"
#include "core/units.h"
#include "io/adapters.h"
#include "io/compare.h"
#include "io/doubles.h"
#include "jobs/filter/where.h"
#include "jobs/reduce/reducer.h"
#include "jobs/reduce/results.h"
#include "jobs/stats/grouping.h"
#include "jobs/stats/statistics.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;
using reduce::Key;

using Tuning = WithLongTuning<reduce::Tuning>;

const KnobTable<Tuning>& stats_knobs() {
  static const KnobTable<Tuning> table([](KnobTable<Tuning>& knobs) {
    reduce::declare_knobs(knobs);
    knobs.execution();
    declare_long_knobs(knobs);
  });
  return table;
}

std::vector<double> parse_quantiles(const std::string& text) {
  std::vector<double> fractions;
  for (const std::string& item : split_list(text)) {
    const double fraction = lower_case(item) == "median" ? 0.5 : parse_fraction(item);
    if (fraction > 1) throw Error("'{}' is outside 0 to 1; a percentile needs its %", item);
    if (std::ranges::count(fractions, fraction) == 0) fractions.push_back(fraction);
  }
  return fractions;
}

/// One pass over the rows, and the memory of its results.
class Tally {
 public:
  Tally(StripSource& input, const Arguments& arguments, const reduce::Tuning& tuning, LongRun& run,
        const MakeReducer& make_reducer)
      : input_(input), tuning_(tuning), run_(run), rooms_(tuning) {
    result_.fractions = arguments.parse("quantiles", parse_quantiles);
    if (const std::string& by = arguments.options.at("by"); !by.empty()) {
      by_ = input.find_column(by);
      at_place(input.table().name(0), [&] { grouping_.emplace(input.field(*by_), run); });
    }
    reduce::Problem problem{.last_key = 0, .expected_rows = input.expected_rows()};
    for (const int column : chosen_columns(arguments.options.at("columns"))) {
      const Field field = input.field(column);
      const bool is_numeric = has_doubles(*field->type());
      result_.columns.push_back(field);
      sources_.push_back({.column = column, .is_wide = is_wide(*field->type())});
      problem.columns.push_back(
          {.is_wide = sources_.back().is_wide,
           .count = true,
           .min = is_numeric,
           .max = is_numeric,
           .moments = is_numeric,
           .quantiles = is_numeric ? result_.fractions : std::vector<double>()});
    }
    keyless_ = make_reducer(problem, tuning, grouping_ ? 0.2 : 1);
    if (!grouping_) return;
    problem.last_key = grouping_->last_key();
    // The rest is for the keys' texts.
    keyed_ = make_reducer(problem, tuning, 0.5);
  }

  void accumulate() {
    std::vector<Journalled*> state{keyless_.get()};
    if (grouping_) state.insert(state.end(), {keyed_.get(), &*grouping_});
    input_.scan(sources_, {tuning_}, [this](const Strip& strip) { add(strip); }, by_, state);
  }

  void finish() {
    keyless_->finish();
    keyless_->hand_over([&](const ReducedGroups& all) {
      result_.states = all.layout.columns();
      all.read({}, totals_);
      if (totals_.size() != 0 || grouping_) return;
      totals_.reset(1, all.layout.width());
      all.layout.clear(totals_.record(0), 1);
    });
    if (grouping_) {
      grouping_->finish();
      keyed_->finish();
      keyed_->hand_over([&](const ReducedGroups& groups) { take_groups(groups); });
    }
    if (totals_.size() != 0) result_.records.push_back(totals_.record(0));
  }

  /// The leader's. Groups are in the order of their keys, with the rows that have none last.
  const Statistics& result() const { return result_; }

 private:
  Columns chosen_columns(const std::string& list) const {
    const TableSource& table = input_.table();
    if (!list.empty())
      return at_place(table.name(0), [&] { return find_columns(*table.schema(), list); });
    Columns columns = all_columns(table);
    if (by_ && columns.size() > 1) std::erase(columns, *by_);
    return columns;
  }

  void add(const Strip& strip) {
    if (!grouping_) {
      keyless_->add(strip.worker,
                    {.size = strip.size, .keys = nullptr, .lanes = strip.lanes.data()});
      return;
    }
    std::array<Key, reduce::strip_rows> keys;  // NOLINT(*-member-init): filled at once.
    grouping_->find_keys(strip, keys.data());
    std::array<double, reduce::strip_rows> cells;  // NOLINT(*-member-init): as above.
    const bool may_lack_keys = strip.raw->GetNullCount() != 0 || is_text(*strip.raw->type);
    if (may_lack_keys) read_doubles(*strip.raw, strip.begin, strip.size, cells.data());
    const auto is_null = [](double cell) { return std::isnan(cell); };
    if (!may_lack_keys || std::ranges::none_of(std::span(cells).first(strip.size), is_null)) {
      keyed_->add(strip.worker,
                  {.size = strip.size, .keys = keys.data(), .lanes = strip.lanes.data()});
      return;
    }
    LaneRoom& room = rooms_[strip.worker];
    std::array<std::uint32_t, reduce::strip_rows> picks{};
    for (const bool has_key : {true, false}) {
      std::size_t size = 0;
      for (std::uint32_t row = 0; row < strip.size; ++row) {
        picks[size] = row;
        keys[size] = keys[row];
        size += is_null(cells[row]) != has_key ? 1 : 0;
      }
      room.pick(strip.lanes, std::span(picks).first(size));
      (has_key ? keyed_ : keyless_)
          ->add(strip.worker, {.size = size, .keys = keys.data(), .lanes = room.pointers.data()});
    }
  }

  void take_groups(const ReducedGroups& all) {
    const MemoryCap cap(run_.work_bytes());
    parts_.resize(all.parts.size());
    parallel_for(tuning_.with_blocks_of(1), parts_.size(), [&](const Block& block) {
      all.read(all.parts[block.index], parts_[block.index]);
    });
    MemoryCharge for_lists;
    for (const reduce::Groups& part : parts_) for_lists.add(64 * part.size());
    std::vector<std::pair<Key, const double*>> groups;
    for (const reduce::Groups& part : parts_) {
      for (std::size_t i = 0; i < part.size(); ++i)
        groups.emplace_back(part.keys()[i], part.record(i));
    }
    if (!grouping_->keeps_order())
      std::ranges::sort(groups, {},
                        [&](const auto& group) { return grouping_->text(group.first); });
    std::vector<Key> keys;
    for (const auto& [key, record] : groups) {
      keys.push_back(key);
      result_.records.push_back(record);
    }
    result_.key_field = grouping_->field();
    result_.keys = grouping_->cells(keys, totals_.size() != 0);
  }

  StripSource& input_;
  reduce::Tuning tuning_;
  LongRun& run_;
  std::optional<int> by_;
  std::optional<Grouping> grouping_;
  std::vector<LaneSource> sources_;
  PerWorker<LaneRoom> rooms_;
  std::unique_ptr<Reducer> keyed_;
  /// All rows without --by, and with it those whose key is null.
  std::unique_ptr<Reducer> keyless_;
  std::vector<reduce::Groups> parts_;
  reduce::Groups totals_;
  Statistics result_;
};

/// Each row's standard deviation, which is what a mean near 0 is rounded against.
std::vector<double> deviations_of(const arrow::RecordBatch& table, int /*column*/) {
  std::vector<double> room(static_cast<std::size_t>(table.num_rows()));
  const Column column = table.column_data(table.schema()->GetFieldIndex("std"));
  const double* const values = read_doubles(*column, 0, room.size(), room.data());
  return {values, values + room.size()};
}

class StatsJob : public TableJob {
 public:
  std::string name() const override { return "stats"; }
  std::string summary() const override {
    return "Give each column's count, range, mean, spread and quantiles";
  }
  std::string inputs_help() const override { return many_inputs_help; }
  std::string example() const override {
    return "skytune stats photometry.parquet --by band --columns mag,flux --quantiles "
           "5%,median,95%";
  }
  const KnobSpace& knobs() const override { return stats_knobs(); }

  std::vector<Option> options() const override {
    std::vector<Option> list{
        {.name = "by",
         .value_name = "COLUMN",
         .help = "Groups the rows by a column of integers or text"},
        {.name = "columns", .value_name = "A,B", .help = "The columns to describe; by default all"},
        {.name = "quantiles",
         .value_name = "F,G",
         .help = "Adds exact quantiles: 0.25, 90%, median",
         .repeats = true,
         .check = parse_quantiles}};
    std::ranges::move(where_options(), std::back_inserter(list));
    list.push_back(skip_bad_option());
    std::ranges::move(long_run_options(), std::back_inserter(list));
    return list;
  }

  void write(const Arguments& arguments, const KnobValues& knobs,
             const Destination& destination) const override {
    Tuning tuning = stats_knobs().tuning(knobs);
    const bool is_json = arguments.is_set("json") || destination.path.extension() == ".json";
    if (is_json && !destination.format.empty())
      throw Error("JSON and --format cannot both be written");
    LongRun run(name(), arguments, destination, tuning, tuning);
    if (run.is_finished()) return;
    std::optional<DestinationFile> json;
    if (is_json && run.team().leads()) json.emplace(run.destination());
    const std::unique_ptr<TableOutput> table = is_json ? nullptr : run.open_output();
    std::optional<Stage> stage(std::in_place, "open");
    StripSource input(arguments, &run);
    const std::size_t named = split_list(arguments.options.at("columns")).size();
    run.allow_for_formats(
        input.table().held_bytes(named != 0 ? named + 1 : all_columns(input.table()).size()));

    std::unique_ptr<Tally> finished;
    // Many quantiles of one column are found in a copy of it.
    with_reducers(run, arguments.given("quantiles").empty() ? 1 : 0.5,
                  [&](const MakeReducer& make_reducer) {
                    stage.emplace("accumulate");
                    std::unique_ptr<Tally> tally;
                    input.with_final_types({tuning}, [&] {
                      tally = nullptr;
                      tally = std::make_unique<Tally>(input, arguments, tuning, run, make_reducer);
                      tally->accumulate();
                    });
                    stage.emplace("reduce");
                    tally->finish();
                    finished = std::move(tally);
                  });

    stage.emplace("write");
    if (json) {
      if (json->can_rewrite()) json->restart();
      finished->result().write_json(*json);
      json->deliver();
    } else if (table) {
      finished->result().write_table(*table, tuning);
      table->commit();
    }
  }

  std::optional<std::string> difference(const fs::path& expected,
                                        const fs::path& actual) const override {
    return file_table_difference(expected, actual,
                                 {.relative = sum_tolerance, .sizes = deviations_of});
  }

  std::string describe(const fs::path& answer) const override {
    return counted(count_rows(*open_tables({answer}), {}), "row") + " of statistics";
  }

  std::string problem_class(const Arguments& arguments) const override {
    return Workload::problem_class(arguments) +
           (arguments.options.at("by").empty() ? "" : ", grouped");
  }
};

}  // namespace

const TableJob& stats_job() {
  static const StatsJob job;
  return job;
}

}  // namespace skytune
