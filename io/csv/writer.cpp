#include "io/csv/writer.h"

#include <arrow/csv/writer.h>
#include <arrow/io/memory.h>

#include <algorithm>

#include "io/ordered_writer.h"

namespace skytune {
namespace {

std::shared_ptr<arrow::Buffer> encode(const arrow::RecordBatch& rows,
                                      const arrow::csv::WriteOptions& options) {
  const auto stream = unwrap(arrow::io::BufferOutputStream::Create());
  const arrow::Status status = arrow::csv::WriteCSV(rows, options, stream.get());
  if (!status.ok()) throw Error("cannot write CSV: {}", status.message());
  return unwrap(stream->Finish());
}

}  // namespace

void write_csv(const TableView& table, OutputFile& file, const Execution& execution) {
  arrow::csv::WriteOptions options;
  const bool names_are_plain = std::ranges::all_of(table.columns, [](const auto& column) {
    return column.field->name().find_first_of(",\"\r\n") == std::string::npos;
  });
  if (names_are_plain) options.quoting_header = arrow::csv::QuotingStyle::None;
  file.write(std::string_view(*encode(*table.gather(0, 0), options)));

  options.include_header = false;
  write_in_order(file, execution.with_blocks_of(std::min<std::size_t>(execution.block_rows, 16384)),
                 table.rows, [&](const Block& block, Buffer<char>& scratch) {
                   const auto text = encode(*table.gather(block.begin, block.end), options);
                   const std::string_view bytes(*text);
                   scratch.make_room(bytes.size());
                   std::ranges::copy(bytes, scratch.data());
                   return std::string_view(scratch.data(), bytes.size());
                 });
}

}  // namespace skytune
