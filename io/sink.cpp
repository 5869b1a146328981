#include "io/sink.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <memory>

namespace skytune {

using namespace std::string_view_literals;

Sink::Sink(OutputFile& file, bool gzip, const IoTuning& tuning)
    : file_(file), gzip_(gzip), tuning_(tuning), rooms_(tuning) {}

void Sink::restart() {
  if (started_) resume({});
}

Sink::Mark Sink::save() {
  flush();
  return {file_.sync(), plain_size_, crc_};
}

void Sink::resume(const Mark& mark) {
  file_.restart(mark[0]);
  buffer_.clear();
  started_ = mark[0] != 0;
  plain_size_ = mark[1];
  crc_ = static_cast<std::uint32_t>(mark[2]);
}

void Sink::rewrite_start(std::string_view bytes) {
  flush();
  file_.rewrite_start(bytes);
}

void Sink::expect(std::size_t total_bytes) {
  if (!gzip_) file_.reserve(total_bytes);
}

/// Each block is deflated alone and ends on a whole byte, so that threads can pack blocks at once
/// and the file is still one gzip member, which is all that some readers take.
Sink::Packed Sink::pack(std::string_view bytes, GzipRoom& room) const {
  if (!gzip_ || bytes.empty()) return {.bytes = bytes};
  if (bytes.size() > INT32_MAX) throw Error("{}: rows are too large for gzip", name());
  room.output.make_room(bytes.size() + bytes.size() / 8 + 1024);
  room.tables.make_room(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = reinterpret_cast<std::uint8_t*>(room.tables.data());
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->flush = FULL_FLUSH;
  stream->end_of_stream = 0;
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_in = static_cast<std::uint32_t>(bytes.size());
  stream->next_out = reinterpret_cast<std::uint8_t*>(room.output.data());
  stream->avail_out = static_cast<std::uint32_t>(room.output.size());
  const std::uint32_t crc = crc32_gzip_refl(0, stream->next_in, bytes.size());
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error("{}: cannot compress", name());
  return {.bytes = {room.output.data(), stream->total_out}, .plain_size = bytes.size(), .crc = crc};
}

void Sink::append(const Packed& packed, std::size_t rows) {
  // RFC 1952: deflate, with no name and no date.
  if (!std::exchange(started_, true) && gzip_) file_.write("\x1f\x8b\x08\0\0\0\0\0\0\x03"sv);
  if (gzip_) {
    crc_ = static_cast<std::uint32_t>(
        crc32_combine(crc_, packed.crc, static_cast<z_off_t>(packed.plain_size)));
    plain_size_ += packed.plain_size;
  }
  std::string_view bytes = packed.bytes;
  if (tuning_.writing == Writing::parallel) {
    file_.write(bytes);
  } else if (tuning_.writing == Writing::row) {
    // Rows of text differ in length; the count of calls is what matters.
    for (rows = std::max<std::size_t>(rows, 1); rows > 0; --rows) {
      file_.write(bytes.substr(0, bytes.size() / rows));
      bytes.remove_prefix(bytes.size() / rows);
    }
  } else {
    while (!bytes.empty()) {
      const std::string_view fits = bytes.substr(0, tuning_.buffer_bytes - buffer_.size());
      buffer_ += fits;
      bytes.remove_prefix(fits.size());
      if (buffer_.size() == tuning_.buffer_bytes) flush();
    }
  }
}

void Sink::write(std::string_view bytes) { append(pack(bytes, rooms_[0]), 1); }

void Sink::write(const Batch& batch, const std::function<std::string_view()>& encode) {
  const auto encode_and_pack = [&] { return pack(encode(), rooms_[batch.worker]); };
  if (tuning_.writing == Writing::parallel) {
    const Packed packed = encode_and_pack();
    const auto now = [&] { append(packed, rows_of(batch.table)); };
    // Small files differ in size, and to copy one costs less than to wait for the one before.
    constexpr std::size_t cheap_to_copy = 128 << 10;
    if (packed.bytes.size() > cheap_to_copy) {
      batch.in_turn(gate, now);
      return;
    }
    batch.in_turn_or_later(gate, now, [&] {
      return [this, packed, copy = std::string(packed.bytes)] {
        append({.bytes = copy, .plain_size = packed.plain_size, .crc = packed.crc}, 1);
      };
    });
  } else {
    batch.in_turn(gate, [&] { append(encode_and_pack(), rows_of(batch.table)); });
  }
}

void Sink::flush() {
  file_.write(buffer_);
  buffer_.clear();
}

void Sink::finish() {
  if (gzip_) {
    // An empty last block, then the CRC and the size, low byte first.
    std::string trailer("\x03\0"sv);
    for (const std::size_t word : {std::size_t{crc_}, plain_size_}) {
      for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(word >> shift);
    }
    append({.bytes = trailer}, 1);
  }
  flush();
}

}  // namespace skytune
