#include "io/checkpoint/resumable_pass.h"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

#include "core/progress.h"

namespace skytune {
namespace {

/// An automatic batch lasts this many times as long as the last took to record, within the bounds.
constexpr double work_per_record = 40;
constexpr double shortest_batch_s = 2;
constexpr double longest_batch_s = 60;

template <class T>
std::vector<T> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<T>(stream), {}};
}

}  // namespace

ResumablePass::ResumablePass(std::unique_ptr<TableSource> source, Checkpoint& checkpoint,
                             std::string name, std::size_t batch_pieces)
    : SourceAdapter(std::move(source)),
      checkpoint_(checkpoint),
      name_(std::move(name)),
      batch_pieces_(batch_pieces) {
  // The progress was made with the types that reading every row had shown.
  Columns settled = numbers_in<int>(checkpoint_.note(key("settled")));
  std::erase_if(settled, [&](int column) { return column >= inner().schema()->num_fields(); });
  if (!settled.empty()) inner().settle(settled, {});
}

std::string ResumablePass::key(std::string_view part) const {
  return part.empty() ? "pass " + name_ : fmt::format("{} of {}", part, name_);
}

void ResumablePass::settle(const Columns& columns, const IoTuning& tuning) {
  SourceAdapter::settle(columns, tuning);
  if (declares_types()) return;
  Columns settled = numbers_in<int>(checkpoint_.note(key("settled")));
  for (const int column : columns) add_column(settled, column);
  checkpoint_.record({{key("settled"), fmt::to_string(fmt::join(settled, " "))}});
}

Resumption::State ResumablePass::load(const std::string& layout) {
  position_ = {};
  stamped_ = 0;
  const auto saved = numbers_in<std::uint64_t>(checkpoint_.note(key()));
  if (saved.size() < 5) return {};
  for (std::size_t file = 0; file < saved[4]; ++file) {
    const std::string was = checkpoint_.note(key(fmt::format("file {}", file)));
    const std::string is = file < inner().files() ? Checkpoint::stamp_of(name(file)) : "no file";
    if (is != was) throw checkpoint_.changed(fmt::format("it read {}, and now finds {}", was, is));
  }
  if (checkpoint_.note(key("layout")) != layout) {
    checkpoint_.record({{key(), ""}});
    return {};
  }
  stamped_ = saved[4];
  position_ = {.file = saved[0], .pieces = saved[1], .rows = saved[2], .is_end = saved[3] != 0};
  if (position_.is_end && stamped_ != inner().files())
    throw checkpoint_.changed(name(stamped_) + " is new");
  const std::size_t files = inner().files();
  notice(fmt::format(
      "{}: resuming {} {}", checkpoint_.folder().string(), files > 1 ? "at file" : "after row",
      files > 1 ? fmt::format("{} of {}", with_commas(position_.file + 1), with_commas(files))
                : fmt::format("{} of {}", with_commas(position_.rows),
                              name(0).empty() ? "the output" : name(0))));
  return {saved.begin() + 5, saved.end()};
}

void ResumablePass::run(const IoTuning& tuning, const Resumption& resumption,
                        const std::function<void()>& scan) {
  // These knobs decide where pieces end.
  const std::string layout =
      fmt::format("{} {} {}\n{}", tuning.block_rows, tuning.fits_access == FitsAccess::cfitsio,
                  resumption.layout, schema()->ToString());
  resumption.restore(load(layout));
  unrecorded_ = {{key("layout"), layout}};
  cursor_ = nullptr;
  failure_ = nullptr;
  interval_s_ = shortest_batch_s;
  const auto stop = [](bool* flag) { *flag = false; };
  const std::unique_ptr<bool, decltype(stop)> running(&(is_running_ = true), stop);
  while (!position_.is_end) {
    watch_ = {};
    drawn_ = 0;
    rows_ = std::make_shared<std::atomic<std::size_t>>();
    scan();
    position_.rows += *rows_;
    // A stop from here on costs one batch, as it does at any other time.
    if (position_.is_end && batch_pieces_ == 0) break;

    const Stopwatch recording;
    const Resumption::State state = resumption.save();
    unrecorded_[key()] =
        fmt::format("{} {} {} {:d} {} {}", position_.file, position_.pieces, position_.rows,
                    position_.is_end, stamped_, fmt::join(state, " "));
    checkpoint_.record(std::exchange(unrecorded_, {}));
    interval_s_ =
        std::clamp(work_per_record * recording.seconds(), shortest_batch_s, longest_batch_s);
    if (failure_) std::rethrow_exception(failure_);
  }
  cursor_ = nullptr;
}

/// An automatic batch of many files ends between two, so that a bad one can be replaced.
bool ResumablePass::is_due(bool is_between_files) const {
  if (drawn_ == 0) return false;
  if (batch_pieces_ != 0) return drawn_ >= batch_pieces_;
  return watch_.seconds() >
         (is_between_files || inner().files() == 1 ? interval_s_ : longest_batch_s);
}

Cursor ResumablePass::start(const Columns& columns, const IoTuning& tuning) {
  if (!is_running_) return SourceAdapter::start(columns, tuning);
  return [=, this](Workspace& workspace) -> std::optional<Piece> {
    try {
      return draw(columns, tuning, workspace);
    } catch (const RowError&) {
      throw;
    } catch (const Error&) {
      if (drawn_ == 0) throw;
      failure_ = std::current_exception();
      return std::nullopt;
    }
  };
}

std::optional<Piece> ResumablePass::draw(const Columns& columns, const IoTuning& tuning,
                                         Workspace& workspace) {
  if (is_due(false)) return std::nullopt;
  if (!cursor_) {
    cursor_ = inner().start_at(position_.file, columns, tuning);
    for (std::size_t skipped = 0; skipped < position_.pieces; ++skipped) cursor_(workspace);
  }
  const auto stamp_up_to = [&](std::size_t end) {
    for (; stamped_ < end; ++stamped_)
      unrecorded_[key(fmt::format("file {}", stamped_))] = Checkpoint::stamp_of(name(stamped_));
  };
  std::optional<Piece> piece = cursor_(workspace);
  if (!piece) {
    stamp_up_to(inner().files());
    position_.is_end = true;
    return std::nullopt;
  }
  if (piece->file != position_.file) {
    position_ = {.file = piece->file};
    rows_ = std::make_shared<std::atomic<std::size_t>>();
    stamp_up_to(piece->file);
    if (is_due(true)) {
      cursor_ = nullptr;
      return std::nullopt;
    }
  }
  stamp_up_to(piece->file + 1);
  ++position_.pieces;
  ++drawn_;
  piece->rows_before = position_.rows;
  piece->decode = [decode = std::move(piece->decode), rows = rows_] {
    Table table = decode();
    *rows += rows_of(table);
    return table;
  };
  return piece;
}

void scan_resumably(ResumablePass* pass, const IoTuning& tuning,
                    const std::vector<Journalled*>& consumers, std::span<std::size_t> counts,
                    const std::function<void()>& scan) {
  if (pass == nullptr) {
    scan();
    return;
  }
  const auto restore = [&](Resumption::State state) {
    state.resize(counts.size() + consumers.size());
    std::copy_n(state.begin(), counts.size(), counts.begin());
    for (std::size_t i = 0; i < consumers.size(); ++i)
      consumers[i]->keep_in(pass->journal(i), state[counts.size() + i]);
  };
  const auto save = [&] {
    Resumption::State state(counts.begin(), counts.end());
    for (Journalled* consumer : consumers) state.push_back(consumer->make_durable());
    return state;
  };
  pass->run(tuning, {.layout = "journals", .restore = restore, .save = save}, scan);
}

}  // namespace skytune
