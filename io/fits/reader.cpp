#include "io/fits/reader.h"

#include <sys/mman.h>

#include <cmath>
#include <mutex>

#include "io/binary/codec.h"
#include "io/fits/cfitsio.h"
#include "io/fits/escapes.h"
#include "io/fits/header.h"
#include "io/table_view.h"
#include "io/text/parse.h"

namespace skytune {
namespace {

using binary::StoredColumn;
using binary::StoredRows;

/// A range of a file, mapped for as long as one batch needs it, since mapped pages count as
/// resident.
class MappedWindow {
 public:
  MappedWindow(const InputFile& file, std::size_t offset, std::size_t bytes)
      : lead_(offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
        size_(lead_ + bytes),
        start_(mmap(nullptr, size_, PROT_READ, MAP_SHARED | MAP_POPULATE, file.descriptor(),
                    static_cast<off_t>(offset - lead_))) {
    if (start_ == MAP_FAILED) throw file_error(file.path(), "map");
  }
  MappedWindow(const MappedWindow&) = delete;
  MappedWindow& operator=(const MappedWindow&) = delete;
  ~MappedWindow() { munmap(start_, size_); }

  const char* data() const { return static_cast<const char*>(start_) + lead_; }

 private:
  std::size_t lead_;
  std::size_t size_;
  void* start_;
};

/// Serves the heap's arrays from a stretch of it. The stretch is long while they are asked for in
/// order and close together, and short while they lie scattered.
class HeapReader {
 public:
  HeapReader(const InputFile& file, const fits::TableHeader& table, Buffer<char>& room)
      : file_(file), table_(table), room_(room) {}

  const char* read(std::size_t offset, std::size_t bytes) {
    if (offset < begin_ || offset + bytes > end_) {
      constexpr std::size_t page = 4096;
      const bool goes_on = offset >= begin_ && offset <= end_ + page;
      ahead_ = goes_on ? std::min(4 * ahead_ + page, 64 * page) : 0;
      begin_ = offset;
      end_ = std::min(table_.heap_bytes, offset + bytes + ahead_);
      room_.make_room(end_ - begin_);
      file_.read(table_.heap_offset + begin_, {room_.data(), end_ - begin_});
    }
    return room_.data() + (offset - begin_);
  }

 private:
  const InputFile& file_;
  const fits::TableHeader& table_;
  Buffer<char>& room_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t ahead_ = 0;
};

/// Reads with cfitsio's calls, which share one file's buffers and so take turns.
class CfitsioColumns {
 public:
  CfitsioColumns(const InputFile& file, int hdu) : file_(fits::open_descriptor(file.descriptor())) {
    int status = 0;
    fits_movabs_hdu(file_.get(), hdu + 1, nullptr, &status);
    fits::check(status, "read the table's header");
  }

  /// As many as stay in cfitsio's buffers from one column's call to the next.
  std::size_t best_rows() const {
    long rows = 1;
    int status = 0;
    fits_get_rowsize(file_.get(), &rows, &status);
    return static_cast<std::size_t>(std::max(rows, 1L));
  }

  static bool can_read(const StoredColumn& column) { return is_number(*column.field->type()); }

  /// Held for a whole batch, so that its rows stay in the buffers.
  std::unique_lock<std::mutex> take_turn() { return std::unique_lock(mutex_); }

  Column read_numbers(const StoredColumn& column, int index, std::size_t begin, std::size_t rows) {
    const std::size_t width = column.bytes_of(1);
    const std::map<std::size_t, int> integers{{1, TBYTE}, {2, TSHORT}, {4, TINT}, {8, TLONGLONG}};
    const int real = width == 4 ? TFLOAT : TDOUBLE;
    const SharedBytes values = allocate_bytes(rows * width);
    int status = 0;
    // The stored numbers: cfitsio's own scaling would take 64-bit integers through a double.
    fits_set_tscale(file_.get(), index + 1, 1, 0, &status);
    fits_read_col(file_.get(),
                  arrow::is_integer(column.number_type->id()) ? integers.at(width) : real,
                  index + 1, static_cast<LONGLONG>(begin) + 1, 1, static_cast<LONGLONG>(rows),
                  nullptr, values->mutable_data(), nullptr, &status);
    fits::check(status, "read column " + column.field->name());
    return binary::finish_numbers(column, rows, values);
  }

  void read_rows(std::size_t begin, std::span<char> bytes) {
    int status = 0;
    fits_read_tblbytes(file_.get(), static_cast<LONGLONG>(begin) + 1, 1,
                       static_cast<LONGLONG>(bytes.size()),
                       reinterpret_cast<unsigned char*>(bytes.data()), &status);
    fits::check(status, "read rows");
  }

 private:
  std::mutex mutex_;
  fits::OpenFile file_;
};

Column decode_ascii(const StoredColumn& column, const fits::AsciiForm& form,
                    const StoredRows& rows) {
  const bool holds_text = is_text(*column.field->type());
  std::vector<std::string_view> cells(rows.count);
  for (std::size_t row = 0; row < rows.count; ++row) {
    std::string_view cell(rows.first + row * rows.stride + column.offset, column.repeat);
    cell = cell.substr(0, cell.find('\0'));
    const std::string_view value = text::stripped(cell);
    if (value.empty() || value == form.null_text) continue;
    cells[row] = holds_text ? cell.substr(0, cell.find_last_not_of(' ') + 1) : value;
  }
  Column result = text::parse_cells(*column.field, cells, {.fortran_exponents = true});
  if (result->type->id() != arrow::Type::DOUBLE) return result;
  auto* const values = writable<double>(result->buffers[1]);
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (form.decimals > 0 && cells[row].find('.') == std::string_view::npos)
      values[row] /= std::pow(10.0, form.decimals);
    if (column.is_scaled()) values[row] = column.zero + column.scale * values[row];
  }
  return result;
}

class FitsSource : public TableSource {
 public:
  FitsSource(SharedFile file, const std::string& part)
      : file_(std::move(file)), table_(fits::read_header(*file_, part)), rows_(table_.rows) {}

  std::unique_ptr<TableSource> slice(std::size_t begin, std::size_t end) const override {
    auto part = std::make_unique<FitsSource>(*this);
    part->first_row_ += begin;
    part->rows_ = end - begin;
    return part;
  }

  std::string name(std::size_t /*file*/) const override { return file_->path().string(); }
  std::string format() const override {
    return fmt::format("FITS {} table, HDU {}", table_.ascii.empty() ? "binary" : "ASCII",
                       table_.hdu);
  }
  Schema schema() const override { return table_.schema; }
  std::optional<std::size_t> rows() const override { return rows_; }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    Pass pass{
        .columns = columns, .wanted = select_fields(table_.schema, columns), .tuning = tuning};
    if (tuning.fits_access == FitsAccess::cfitsio)
      pass.cfitsio = std::make_shared<CfitsioColumns>(*file_, table_.hdu);
    const std::size_t heap_per_row = table_.heap_bytes / std::max<std::size_t>(table_.rows, 1);
    std::size_t batch_rows = tuning.batch_rows(table_.row_bytes + heap_per_row);
    if (pass.cfitsio) batch_rows = std::min(batch_rows, pass.cfitsio->best_rows());
    const Cursor cursor = cursor_over_rows(
        rows_, batch_rows, [this, pass](std::size_t begin, std::size_t end, Workspace& workspace) {
          return decode(pass, first_row_ + begin, end - begin, workspace);
        });
    return [this, cursor](Workspace& workspace) {
      std::optional<Piece> piece = cursor(workspace);
      if (piece) piece->rows_before = first_row_;
      return piece;
    };
  }

 private:
  struct Pass {
    Columns columns;
    Schema wanted;
    IoTuning tuning;
    std::shared_ptr<CfitsioColumns> cfitsio;
  };

  const char* fetch_rows(const Pass& pass, std::size_t begin, std::size_t count,
                         Workspace& workspace, std::optional<MappedWindow>& window) const {
    const std::size_t offset = table_.data_offset + begin * table_.row_bytes;
    const std::size_t bytes = count * table_.row_bytes;
    if (pass.tuning.fits_access == FitsAccess::mmap)
      return window.emplace(*file_, offset, bytes).data();
    workspace.bytes.make_room(bytes);
    if (pass.cfitsio) {
      pass.cfitsio->read_rows(begin, {workspace.bytes.data(), bytes});
    } else {
      file_->read(offset, {workspace.bytes.data(), bytes});
    }
    return workspace.bytes.data();
  }

  /// Columns of single numbers, by their places in a batch.
  using Numbers = std::vector<std::pair<std::size_t, binary::NumberDecoder>>;

  /// Those that fit the first-level cache, unless that is too few to be worth a call.
  std::size_t rows_in_cache() const {
    return std::max<std::size_t>(16384 / std::max<std::size_t>(table_.row_bytes, 1) / 8 * 8, 128);
  }

  void add_rows(const char* first, std::size_t count, Numbers& numbers) const {
    const std::size_t stride = table_.row_bytes;
    for (std::size_t done = 0, step = rows_in_cache(); done < count; done += step) {
      for (auto& [place, decoder] : numbers)
        decoder.add(first + done * stride, stride, std::min(step, count - done));
    }
  }

  Table decode(const Pass& pass, std::size_t begin, std::size_t count, Workspace& workspace) const {
    const auto turn = pass.cfitsio ? pass.cfitsio->take_turn() : std::unique_lock<std::mutex>();
    HeapReader heap(*file_, table_, workspace.spare);
    StoredRows rows{
        .stride = table_.row_bytes,
        .count = count,
        .heap_bytes = table_.heap_bytes,
        .heap = [&](std::size_t at, std::size_t bytes) { return heap.read(at, bytes); }};
    std::optional<MappedWindow> window;
    std::vector<Column> decoded(pass.columns.size());
    Numbers numbers;
    for (std::size_t place = 0; place < decoded.size(); ++place) {
      const int index = pass.columns[place];
      const StoredColumn& column = table_.columns[static_cast<std::size_t>(index)];
      if (pass.cfitsio && table_.ascii.empty() && CfitsioColumns::can_read(column)) {
        decoded[place] = pass.cfitsio->read_numbers(column, index, begin, count);
        continue;
      }
      if (table_.ascii.empty() && binary::NumberDecoder::can_decode(column)) {
        char* home = workspace.homes.empty() ? nullptr : workspace.homes[place];
        if (home != nullptr) home += (begin - first_row_) * column.width();
        numbers.emplace_back(place,
                             binary::NumberDecoder(column, count, pass.tuning.byte_swap, home));
        continue;
      }
      if (rows.first == nullptr) rows.first = fetch_rows(pass, begin, count, workspace, window);
      if (!table_.ascii.empty()) {
        decoded[place] = decode_ascii(column, table_.ascii[static_cast<std::size_t>(index)], rows);
        continue;
      }
      decoded[place] = binary::decode_column(column, rows, pass.tuning.byte_swap);
      if (table_.has_escapes[static_cast<std::size_t>(index)])
        decoded[place] = fits::without_escapes(decoded[place]);
    }
    // Rows that only numbers need are read a piece at a time, into a room that stays in cache.
    const bool in_pieces = rows.first == nullptr && pass.tuning.fits_access == FitsAccess::pread;
    const std::size_t piece = in_pieces ? 8 * rows_in_cache() : count;
    for (std::size_t done = 0; done < count && !numbers.empty(); done += piece) {
      const std::size_t size = std::min(piece, count - done);
      add_rows(rows.first != nullptr ? rows.first
                                     : fetch_rows(pass, begin + done, size, workspace, window),
               size, numbers);
    }
    for (const auto& [place, decoder] : numbers) decoded[place] = decoder.finish();
    return make_table(pass.wanted, count, std::move(decoded));
  }

  SharedFile file_;
  fits::TableHeader table_;
  /// Of the table, or of a slice of it.
  std::size_t rows_;
  std::size_t first_row_ = 0;
};

}  // namespace

std::unique_ptr<TableSource> open_fits(SharedFile file, const std::string& part) {
  return std::make_unique<FitsSource>(std::move(file), part);
}

}  // namespace skytune
