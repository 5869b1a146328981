#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/buffer.h"
#include "core/output_file.h"
#include "io/source.h"

namespace skytune {

/// The bytes of a table on their way to a file: in order, through gzip if asked, and in writes of
/// the size that the `writing` knob chooses.
class Sink {
 public:
  /// The gate at which batches are written. Gate 0 is free for encoders.
  static constexpr std::size_t gate = 1;

  Sink(OutputFile& file, bool gzip, const IoTuning& tuning);

  std::string name() const { return file_.path().string(); }
  /// Whether what has been written can be taken back.
  bool can_restart() const { return file_.can_rewrite(); }
  bool can_rewrite_start() const { return can_restart() && !gzip_; }
  void restart();
  /// Makes all that has been written durable, and returns what resume() needs to go on from there.
  using Mark = std::array<std::uint64_t, 3>;
  Mark save();
  void resume(const Mark& mark);
  void rewrite_start(std::string_view bytes);
  void expect(std::size_t total_bytes);

  /// For one thread at a time.
  void write(std::string_view bytes);
  /// For a scan's consumer: writes what `encode` returns when it is the batch's turn.
  void write(const Batch& batch, const std::function<std::string_view()>& encode);
  void finish();

 private:
  /// Bytes as they go to the file, and the size and CRC that they had before gzip.
  struct Packed {
    std::string_view bytes;
    std::size_t plain_size = 0;
    std::uint32_t crc = 0;
  };
  struct GzipRoom {
    Buffer<char> output;
    Buffer<char> tables;
  };

  Packed pack(std::string_view bytes, GzipRoom& room) const;
  void append(const Packed& packed, std::size_t rows);
  void flush();

  OutputFile& file_;
  bool gzip_;
  IoTuning tuning_;
  PerWorker<GzipRoom> rooms_;
  std::string buffer_;
  bool started_ = false;
  std::size_t plain_size_ = 0;
  std::uint32_t crc_ = 0;
};

}  // namespace skytune
