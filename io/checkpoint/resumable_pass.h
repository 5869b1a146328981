#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

#include "core/stages.h"
#include "io/adapters.h"
#include "io/checkpoint/checkpoint.h"

namespace skytune {

/// How the consumer of a pass stops and goes on.
struct Resumption {
  using State = std::vector<std::uint64_t>;

  /// Progress that was made under another layout is of no use, and the pass starts again.
  std::string layout;
  /// Called first, with what save() last returned, or with nothing at the start.
  std::function<void(const State&)> restore;
  /// Makes all that has been consumed durable.
  std::function<State()> save;
};

/// A consumer whose state is a file that only grows.
class Journalled {
 public:
  virtual ~Journalled() = default;

  /// Called first. Its state is what the first `bytes` of the journal hold.
  virtual void keep_in(const std::filesystem::path& /*journal*/, std::size_t /*bytes*/) {}
  /// Returns the journal's bytes, once all of its state is on the disk.
  virtual std::size_t make_durable() { return 0; }
};

/// A source whose scan can be made in batches, each recorded in a checkpoint. It goes directly on
/// the files, under any filters. Outside run(), it is read as usual.
class ResumablePass : public SourceAdapter {
 public:
  /// A batch is `batch_pieces` pieces, or if that is 0 as many as make recording them cheap.
  ResumablePass(std::unique_ptr<TableSource> source, Checkpoint& checkpoint, std::string name,
                std::size_t batch_pieces);

  Checkpoint& checkpoint() const { return checkpoint_; }
  std::filesystem::path journal(std::size_t number) const {
    return checkpoint_.journal(fmt::format("{}-{}", name_, number));
  }

  /// Calls `scan` for each batch that is still to do. Each call must scan this source once.
  /// An Error if a file that has been read has changed.
  void run(const IoTuning& tuning, const Resumption& resumption, const std::function<void()>& scan);

  Cursor start(const Columns& columns, const IoTuning& tuning) override;
  void settle(const Columns& columns, const IoTuning& tuning) override;

 private:
  /// What has been consumed: all files before `file`, and some pieces of that.
  struct Position {
    std::size_t file = 0;
    std::size_t pieces = 0;
    std::size_t rows = 0;
    bool is_end = false;
  };

  std::string key(std::string_view part = "") const;
  Resumption::State load(const std::string& layout);
  std::optional<Piece> draw(const Columns& columns, const IoTuning& tuning, Workspace& workspace);
  bool is_due(bool is_between_files) const;

  Checkpoint& checkpoint_;
  std::string name_;
  std::size_t batch_pieces_;

  bool is_running_ = false;
  Position position_;
  Cursor cursor_;
  /// The files that have stamps, recorded or in `unrecorded_`.
  std::size_t stamped_ = 0;
  Checkpoint::Notes unrecorded_;
  double interval_s_ = 0;

  // Of the present batch.
  Stopwatch watch_;
  std::size_t drawn_ = 0;
  /// Decoded from `position_.file`.
  std::shared_ptr<std::atomic<std::size_t>> rows_;
  /// From cutting a piece. It waits until the pieces before it are recorded.
  std::exception_ptr failure_;
};

/// ResumablePass::run() for consumers with a journal each, and some counts. If `pass` is null, it
/// just calls `scan`.
void scan_resumably(ResumablePass* pass, const IoTuning& tuning,
                    const std::vector<Journalled*>& consumers, std::span<std::size_t> counts,
                    const std::function<void()>& scan);

}  // namespace skytune
