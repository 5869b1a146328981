#include "jobs/reduce/strips.h"

#include <array>
#include <atomic>

#include "core/progress.h"
#include "core/text.h"
#include "io/adapters.h"
#include "io/doubles.h"
#include "io/formats.h"
#include "io/share.h"
#include "jobs/filter/where.h"
#include "jobs/table_job.h"

namespace skytune {
namespace {

/// One worker's means of cutting batches into strips. Positions are its last two lanes.
class Cutter {
 public:
  /// `sources` are by their places in a batch.
  explicit Cutter(const std::vector<LaneSource>& sources) : sources_(sources) {
    for (const LaneSource& source : sources) lanes_ += source.is_wide ? 2 : 1;
    room_.make_room(lanes_ + 2);
  }

  /// Fills in the lanes, and leaves out rows without a valid position if there are positions.
  void cut(const std::vector<Column>& columns, Strip& strip) {
    for (std::size_t lane = 0; const LaneSource& source : sources_) {
      const arrow::ArrayData& column = *columns[static_cast<std::size_t>(source.column)];
      double* const own = room_.lane(lane);
      if (source.is_wide) {
        read_wide(column, strip.begin, strip.size, own, room_.lane(lane + 1));
        room_.pointers[lane] = own;
        room_.pointers[lane + 1] = room_.lane(lane + 1);
      } else {
        room_.pointers[lane] = read_doubles(column, strip.begin, strip.size, own);
      }
      lane += source.is_wide ? 2 : 1;
    }
    strip.lanes = std::span(room_.pointers).first(lanes_);
    if (!is_clean(strip.positions)) clean(strip);
  }

 private:
  void clean(Strip& strip) {
    picks_.clear();
    for (std::uint32_t row = 0; row < strip.size; ++row) {
      if (is_valid_position(strip.positions.ra[row], strip.positions.dec[row]))
        picks_.push_back(row);
    }
    room_.pointers[lanes_] = strip.positions.ra.data();
    room_.pointers[lanes_ + 1] = strip.positions.dec.data();
    room_.pick(room_.pointers, picks_);
    strip.size = picks_.size();
    const std::span ra(room_.lane(lanes_), strip.size);
    std::ranges::transform(ra, ra.begin(), wrap_ra);
    strip.positions = {.ra = ra, .dec = {room_.lane(lanes_ + 1), strip.size}};
  }

  std::vector<LaneSource> sources_;
  std::size_t lanes_ = 0;
  LaneRoom room_;
  std::vector<std::uint32_t> picks_;
};

}  // namespace

void LaneRoom::pick(std::span<const double* const> from, std::span<const std::uint32_t> picks) {
  make_room(from.size());
  for (std::size_t number = 0; number < from.size(); ++number) {
    std::ranges::transform(picks, lane(number),
                           [values = from[number]](std::uint32_t row) { return values[row]; });
    pointers[number] = lane(number);
  }
}

StripSource::StripSource(const Arguments& arguments, LongRun* run)
    : request_(position_request(arguments)),
      table_(open_tables(arguments.inputs, bad_files_in(arguments))),
      name_(arguments.inputs.front()) {
  if (arguments.inputs.size() > 1)
    name_ += fmt::format(" and {} more", arguments.inputs.size() - 1);
  const std::optional<std::size_t> known = table_->rows();
  expected_rows_ = known ? static_cast<double>(*known)
                         : arguments.input_bytes() / (7.0 * table_->schema()->num_fields() + 1);
  if (run != nullptr) {
    expected_rows_ /= static_cast<double>(run->team().size());
    table_ = own_share(std::move(table_));
    pass_ = run->track(table_, "input");
  }
  table_ = filtered(std::move(table_), arguments);
}

int StripSource::find_column(const std::string& column) const {
  return at_place(table_->name(0), [&] { return require_column(*table_->schema(), column); });
}

int StripSource::find_numbers(const std::string& column) const {
  const int index = find_column(column);
  const Type type = field(index)->type();
  if (has_doubles(*type)) return index;
  const std::string other = is_array(*type) ? "arrays" : type->ToString();
  throw Error("{}: column '{}' holds {}, not numbers", table_->name(0), field(index)->name(),
              is_text(*type) ? "text" : other);
}

const Locator& StripSource::find_positions() {
  at_place(table_->name(0), [&] { locator_.emplace(*table_->schema(), request_); });
  return *locator_;
}

void StripSource::with_final_types(const IoTuning& tuning, const std::function<void()>& job) {
  with_agreed_types(*table_, scanned_, tuning, job);
  rows_ = Team::current().sum(rows_);
  invalid_rows_ = Team::current().sum(invalid_rows_);
}

void StripSource::scan(const std::vector<LaneSource>& sources, const IoTuning& tuning,
                       const std::function<void(const Strip&)>& consume, std::optional<int> raw,
                       const std::vector<Journalled*>& state) {
  scanned_.clear();
  std::vector<LaneSource> placed = sources;
  for (LaneSource& source : placed) source.column = add_column(scanned_, source.column);
  if (raw) raw = add_column(scanned_, *raw);
  if (locator_) locator_->add_columns(scanned_);

  PerWorker<Cutter> cutters(tuning, placed);
  // All rows, and those that are used.
  std::array<std::size_t, 2> counts{};
  const auto cut = [&](const Batch& batch) {
    const std::vector<Column>& columns = batch.table->column_data();
    const Degrees ra =
        locator_ ? locator_->read(Axis::longitude, *batch.table, scanned_) : Degrees();
    const Degrees dec =
        locator_ ? locator_->read(Axis::latitude, *batch.table, scanned_) : Degrees();
    const std::size_t count = rows_of(batch.table);
    std::size_t used = 0;
    for (std::size_t begin = 0; begin < count; begin += reduce::strip_rows) {
      Strip strip{.size = std::min(reduce::strip_rows, count - begin),
                  .worker = batch.worker,
                  .raw = raw ? columns[static_cast<std::size_t>(*raw)].get() : nullptr,
                  .begin = begin};
      if (locator_)
        strip.positions = Positions{.ra = ra.values, .dec = dec.values}.slice(begin, strip.size);
      cutters[batch.worker].cut(columns, strip);
      if (strip.size != 0) consume(strip);
      used += strip.size;
    }
    std::atomic_ref(counts[0]) += count;
    std::atomic_ref(counts[1]) += used;
  };
  scan_resumably(pass_, tuning, state, counts,
                 [&] { skytune::scan(*table_, scanned_, tuning, cut); });
  rows_ = counts[0];
  invalid_rows_ = counts[0] - counts[1];
}

std::string StripSource::summary() const {
  return fmt::format("{}: {}{}", name_, counted(rows_, "row"),
                     locator_ ? ", " + locator_->summary() : "");
}

void StripSource::report_invalid() const {
  if (invalid_rows_ == 0) return;
  if (invalid_rows_ == rows_) throw no_valid_position(summary());
  notice(fmt::format("{}: {} without a valid position, left out", name_,
                     counted(invalid_rows_, "row")));
}

}  // namespace skytune
