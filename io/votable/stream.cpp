#include <algorithm>

#include "io/binary/codec.h"
#include "io/votable/base64.h"
#include "io/votable/rows.h"
#include "io/votable/stream_layout.h"

namespace skytune::votable {
namespace {

struct Decoding {
  explicit Decoding(Selection chosen)
      : selection(std::move(chosen)),
        layout(selection.table->columns, selection.table->serialization == Serialization::binary2) {
  }

  Selection selection;
  StreamLayout layout;
};

/// The length of the row that `bytes` start with. It is longer than they are if it is not whole.
std::size_t row_length(const StreamLayout& layout, std::string_view bytes) {
  std::size_t at = 0;
  for (const StreamLayout::Run& run : layout.runs) {
    at += run.bytes;
    if (run.variable == nullptr) break;
    if (at + 4 > bytes.size()) return at + 4;
    at += 4 +
          run.variable->bytes_of(binary::load<std::uint32_t>(&bytes[at]) * run.variable->per_count);
  }
  return at;
}

/// Copies whole rows to rows of fixed size, whose descriptors point back into `bytes`.
void make_fixed(const StreamLayout& layout, std::string_view bytes, char* out) {
  for (std::size_t at = 0; at < bytes.size();) {
    for (const StreamLayout::Run& run : layout.runs) {
      out = std::copy_n(bytes.data() + at, run.bytes, out);
      at += run.bytes;
      if (run.variable == nullptr) break;
      const std::size_t count = binary::load<std::uint32_t>(&bytes[at]);
      binary::store_descriptor({.count = count, .offset = at + 4}, out,
                               run.variable->descriptor_bytes);
      out += run.variable->descriptor_bytes;
      at += 4 + run.variable->bytes_of(count * run.variable->per_count);
    }
  }
}

Table decode_rows(const Decoding& decoding, std::string_view bytes, std::size_t count,
                  Buffer<char>& room) {
  const StreamLayout& layout = decoding.layout;
  binary::StoredRows rows{.first = bytes.data(),
                          .stride = layout.row_bytes,
                          .count = count,
                          .heap_bytes = bytes.size(),
                          .heap = [&](std::size_t at, std::size_t) { return bytes.data() + at; }};
  if (!layout.is_fixed()) {
    room.make_room(count * layout.row_bytes);
    make_fixed(layout, bytes, room.data());
    rows.first = room.data();
  }
  std::string any_flags(layout.flag_bytes, '\0');
  for (std::size_t byte = 0; byte < layout.flag_bytes; ++byte) {
    char seen = 0;
    for (std::size_t row = 0; row < count; ++row)
      seen = static_cast<char>(seen | rows.first[row * rows.stride + byte]);
    any_flags[byte] = seen;
  }
  std::vector<Column> decoded;
  for (const int index : decoding.selection.columns) {
    const auto column = static_cast<std::size_t>(index);
    const char flag = StreamLayout::flag_of(column);
    decoded.push_back(
        binary::decode_column(layout.columns[column], rows, decoding.selection.tuning.byte_swap));
    if (any_flags.empty() || (any_flags[column / 8] & flag) == 0) continue;
    mark_nulls(*decoded.back(), [&](std::size_t row) {
      return (rows.first[row * rows.stride + column / 8] & flag) != 0;
    });
  }
  return make_table(decoding.selection.wanted, count, std::move(decoded));
}

/// Base64 and the lengths of rows can only be read in order, so they are part of drawing a piece.
class StreamCursor {
 public:
  StreamCursor(std::shared_ptr<ByteReader> bytes, Selection selection)
      : bytes_(std::move(bytes)),
        decoding_(std::make_shared<Decoding>(std::move(selection))),
        base64_(decoding_->selection.tuning.base64) {}

  std::optional<Piece> operator()(Workspace& workspace) {
    const StreamLayout& layout = decoding_->layout;
    if (layout.row_bytes == 0) throw RowError(0, "", "the table has no columns that hold anything");
    for (std::size_t step = decoding_->selection.tuning.batch_bytes();; step *= 2) {
      const std::string_view decoded = decode_more(step, workspace);
      std::size_t count = 0;
      std::size_t length = 0;
      std::tie(count, length) = whole_rows(decoded);
      left_over_ = decoded.substr(length);
      if (count > 0) {
        return Piece{
            .decode = [decoding = decoding_, rows = decoded.substr(0, length), count,
                       &workspace] { return decode_rows(*decoding, rows, count, workspace.spare); },
            .progress = bytes_->progress()};
      }
      if (has_ended_) return finish();
      ByteReader::check_row_size(step);
    }
  }

 private:
  /// What was left over, and then the bytes of up to `size` more characters.
  std::string_view decode_more(std::size_t size, Workspace& workspace) {
    workspace.bytes.make_room(left_over_.size() + size + 3);
    std::size_t used = left_over_.copy(workspace.bytes.data(), left_over_.size());
    // The text goes through a buffer that stays in cache.
    constexpr std::size_t most_at_once = 65536;
    workspace.spare.make_room(most_at_once);
    for (std::size_t done = 0; done < size && !has_ended_; done += most_at_once) {
      const std::string_view text(
          workspace.spare.data(),
          bytes_->read({workspace.spare.data(), std::min(size - done, most_at_once)}));
      const std::size_t tag = text.find('<');
      used += base64_.decode(text.substr(0, tag), workspace.bytes.data() + used);
      if (tag != std::string_view::npos) bytes_->put_back(text.substr(tag));
      is_cut_ = text.empty();
      has_ended_ = tag != std::string_view::npos || is_cut_ || !base64_.fault().empty();
    }
    return {workspace.bytes.data(), used};
  }

  /// Their count and their bytes.
  std::pair<std::size_t, std::size_t> whole_rows(std::string_view bytes) const {
    const StreamLayout& layout = decoding_->layout;
    if (layout.is_fixed())
      return {bytes.size() / layout.row_bytes, bytes.size() - bytes.size() % layout.row_bytes};
    std::size_t length = 0;
    for (std::size_t count = 0;; ++count) {
      const std::size_t next = row_length(layout, bytes.substr(length));
      if (next > bytes.size() - length) return {count, length};
      length += next;
    }
  }

  /// The column in which the bytes left over end.
  std::string column_at_end() const {
    std::size_t at = decoding_->layout.flag_bytes;
    for (const binary::StoredColumn& column : decoding_->layout.columns) {
      at += column.is_variable() ? 4 : column.width();
      if (column.is_variable() && at <= left_over_.size())
        at += column.bytes_of(binary::load<std::uint32_t>(&left_over_[at - 4]) * column.per_count);
      if (at > left_over_.size()) return column.field->name();
    }
    return "";
  }

  std::nullopt_t finish() {
    if (is_cut_) throw RowError(0, column_at_end(), "truncated: the file ends inside <STREAM>");
    base64_.finish();
    if (!base64_.fault().empty()) throw RowError(0, column_at_end(), "{}", base64_.fault());
    if (!left_over_.empty())
      throw RowError(0, column_at_end(), "truncated: the stream ends inside this cell");
    const std::string next = bytes_->text(2);
    bytes_->put_back(next);
    if (next == "<!" || next == "<?") throw RowError(0, "", "<STREAM> may hold nothing but base64");
    return std::nullopt;
  }

  std::shared_ptr<ByteReader> bytes_;
  std::shared_ptr<const Decoding> decoding_;
  Base64Decoder base64_;
  std::string left_over_;
  bool has_ended_ = false;
  bool is_cut_ = false;
};

}  // namespace

Cursor stream_cursor(std::shared_ptr<ByteReader> bytes, Selection selection) {
  return StreamCursor(std::move(bytes), std::move(selection));
}

}  // namespace skytune::votable
