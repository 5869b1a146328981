#include "io/input.h"

#include <fcntl.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdlib>

#include "core/units.h"
#include "io/source.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t copy_bytes = std::size_t{1} << 20;

}  // namespace

SharedFile open_input(const fs::path& path) {
  std::error_code ignored;
  const bool is_standard = path == "-";
  if (!is_standard && !fs::is_fifo(path, ignored)) return std::make_shared<InputFile>(path);

  const fs::path name = is_standard ? "standard input" : path;
  const Descriptor pipe(is_standard ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!pipe) throw file_error(name, "open");
  AppendFile copy;
  Buffer<char> bytes(copy_bytes);
  while (const ssize_t got = read(pipe.get(), bytes.data(), bytes.size())) {
    if (got < 0 && errno != EINTR) throw file_error(name, "read");
    if (got > 0) copy.append({bytes.data(), static_cast<std::size_t>(got)});
  }
  return std::make_shared<InputFile>(copy.reopen(name));
}

bool is_gzip(const InputFile& file) { return file.text(0, 2) == "\x1f\x8b"; }

SharedFile unpacked(const SharedFile& file) {
  if (!is_gzip(*file)) return file;
  ByteReader reader(file);
  AppendFile copy;
  Buffer<char> bytes(copy_bytes);
  while (const std::size_t got = reader.read(bytes)) copy.append({bytes.data(), got});
  return std::make_shared<InputFile>(copy.reopen(file->path()));
}

/// Inflates one gzip member after another, and checks each one's CRC.
class ByteReader::Inflater {
 public:
  Inflater() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  std::size_t read(const InputFile& file, std::size_t& file_offset, std::span<char> bytes) {
    state_.next_out = reinterpret_cast<std::uint8_t*>(bytes.data());
    state_.avail_out = static_cast<std::uint32_t>(bytes.size());
    while (state_.avail_out > 0) {
      if (state_.avail_in == 0) {
        const std::size_t count = std::min(packed_.size(), file.size() - file_offset);
        file.read(std::exchange(file_offset, file_offset + count), {packed_.data(), count});
        state_.next_in = reinterpret_cast<std::uint8_t*>(packed_.data());
        state_.avail_in = static_cast<std::uint32_t>(count);
      }
      const bool has_input = state_.avail_in > 0;
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        // Tape and some servers pad with zeros.
        if (!has_input || *state_.next_in == 0) break;
        isal_inflate_reset(&state_);
      }
      const std::uint32_t room = state_.avail_out;
      if (isal_inflate(&state_) != ISAL_DECOMP_OK)
        throw RowError(0, "", "the gzip data is damaged, before byte {}", file_offset);
      if (!has_input && state_.avail_out == room && state_.block_state != ISAL_BLOCK_FINISH)
        throw RowError(0, "", "truncated: the gzip data ends early, at byte {}", file.size());
    }
    return bytes.size() - state_.avail_out;
  }

 private:
  inflate_state state_{};
  Buffer<char> packed_{std::size_t{128} << 10};
};

ByteReader::ByteReader(SharedFile file, std::size_t offset) : file_(std::move(file)) {
  if (!is_gzip(*file_)) {
    file_offset_ = offset_ = std::min(offset, file_->size());
    return;
  }
  inflater_ = std::make_unique<Inflater>();
  while (offset_ < offset) {
    if (text(std::min(copy_bytes, offset - offset_)).empty()) break;
  }
}

ByteReader::~ByteReader() = default;

std::size_t ByteReader::read(std::span<char> bytes) {
  std::size_t got = returned_.copy(bytes.data(), bytes.size(), returned_used_);
  returned_used_ += got;
  bytes = bytes.subspan(got);
  if (inflater_) {
    got += inflater_->read(*file_, file_offset_, bytes);
  } else {
    bytes = bytes.first(std::min(bytes.size(), file_->size() - file_offset_));
    file_->read(std::exchange(file_offset_, file_offset_ + bytes.size()), bytes);
    got += bytes.size();
  }
  offset_ += got;
  return got;
}

std::string ByteReader::text(std::size_t most) {
  // A file's own size bounds it, so that a small one costs little.
  std::string bytes(inflater_ ? most : std::min(most, file_->size() - offset_), '\0');
  bytes.resize(read(bytes));
  return bytes;
}

void ByteReader::put_back(std::string_view bytes) {
  returned_.replace(0, std::exchange(returned_used_, 0), bytes);
  offset_ -= bytes.size();
}

double ByteReader::progress() const {
  return static_cast<double>(file_offset_) /
         static_cast<double>(std::max<std::size_t>(file_->size(), 1));
}

void ByteReader::check_row_size(std::size_t bytes) {
  if (bytes < most_row_bytes) return;
  throw RowError(0, "", "a row may take at most {}; is a quote or a tag left open?",
                 format_bytes(most_row_bytes));
}

}  // namespace skytune
