#include "io/csv/writer.h"

#include "core/text.h"
#include "io/astropy_header.h"
#include "io/text/print.h"

namespace skytune {
namespace {

class DelimitedEncoder : public Encoder {
 public:
  DelimitedEncoder(const TableFacts& facts, text::Syntax syntax, char delimiter)
      : schema_(facts.schema),
        style_{.syntax = syntax, .is_only_column = facts.columns.size() == 1},
        delimiter_(delimiter) {}

  std::string header(const TableFacts& /*facts*/) const override {
    std::string lines;
    if (style_.syntax == text::Syntax::ecsv) {
      lines = "# %ECSV 1.0\n# ---\n# delimiter: ','\n";
      for (const std::string& line : astropy_header_lines(*schema_, true))
        lines += "# " + line + "\n";
    }
    std::vector<std::string> names;
    for (const Field& field : schema_->fields())
      names.push_back(text::escaped(field->name(), style_));
    return lines + join(names, std::string(1, delimiter_)) + "\n";
  }

  std::string_view encode(const Table& table, const Batch& /*batch*/, EncodingRoom& room) override {
    const std::size_t rows = rows_of(table);
    std::vector<std::unique_ptr<text::CellPrinter>> printers;
    std::size_t most_bytes = 2 * rows;
    for (const Column& cells : table->column_data()) {
      const arrow::Field& field = *schema_->fields()[printers.size()];
      text::check_characters(field, *cells, text::Alphabet::utf8,
                             "is not UTF-8; " + how_to_leave_out(field.name()));
      printers.push_back(text::make_printer(field, *cells, style_));
      most_bytes += printers.back()->most_bytes() + rows;
    }
    room.bytes.make_room(most_bytes);
    char* out = room.bytes.data();
    const char delimiter = delimiter_;
    for (std::size_t row = 0; row < rows; ++row) {
      char* const start = out;
      for (const auto& printer : printers) {
        out = printer->print(row, out);
        *out++ = delimiter;
      }
      // Quotes tell a row of nulls from a blank line.
      if (out == start + printers.size())
        out = std::fill_n(std::fill_n(start, 2, '"'), printers.size(), delimiter);
      out[-1] = '\n';
    }
    return {room.bytes.data(), out};
  }

 private:
  Schema schema_;
  text::Style style_;
  char delimiter_;
};

RowFormat delimited_format(const char* title, text::Syntax syntax, char delimiter) {
  return {.title = title,
          .type_for = [](const arrow::Field& field) { return field.type(); },
          .needs = [](const arrow::Field&) { return Needs{}; },
          .make_encoder =
              [=](const TableFacts& facts, const IoTuning&) {
                return std::make_unique<DelimitedEncoder>(facts, syntax, delimiter);
              }};
}

}  // namespace

RowFormat csv_format(char delimiter) {
  return delimited_format(delimiter == ',' ? "CSV" : "TSV", text::Syntax::csv, delimiter);
}

RowFormat ecsv_format() { return delimited_format("ECSV", text::Syntax::ecsv, ','); }

}  // namespace skytune
