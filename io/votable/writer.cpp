#include "io/votable/writer.h"

#include <algorithm>

#include "core/text.h"
#include "io/binary/codec.h"
#include "io/keywords.h"
#include "io/text/print.h"
#include "io/votable/base64.h"
#include "io/votable/field.h"
#include "io/votable/stream_layout.h"

namespace skytune {
namespace {

using binary::Element;
using binary::StoredColumn;
using votable::Serialization;

std::string escaped(std::string_view text) {
  return text::escaped(text, {.syntax = text::Syntax::xml});
}

/// Nothing, for an empty value.
std::string attribute(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(" {}=\"{}\"", name, escaped(value));
}

std::string description(Metadata& metadata) {
  const std::string& text = metadata[meta::description];
  return text.empty() ? "" : "<DESCRIPTION>" + escaped(text) + "</DESCRIPTION>";
}

/// The attributes of the COOSYS for a column or a table, if it declares a frame.
std::string coosys_of(Metadata& metadata) {
  const std::string year = year_of(metadata[meta::equinox]);
  const bool is_old = !year.empty() && std::stod(year) < 1984;
  std::string frame = metadata[meta::frame];
  if (frame.empty() && !year.empty()) frame = is_old ? "FK4" : "FK5";
  if (frame.empty()) return "";
  const std::string system = coosys_of_frame(frame);
  const std::string equinox = year.empty() ? "" : (system.ends_with("FK4") ? "B" : "J") + year;
  return attribute("system", system) + attribute("equinox", equinox) +
         attribute("epoch", metadata[meta::epoch]);
}

std::string parameter(const Keyword& keyword) {
  std::string type = keyword.value.find_first_of(".eE") == std::string::npos ? "long" : "double";
  if (keyword.value == "T" || keyword.value == "F") type = "boolean";
  if (keyword.is_text)
    type = text::is_within(keyword.value, text::Alphabet::printable_ascii) ? "char" : "unicodeChar";
  return fmt::format("<PARAM{}{}{} value=\"{}\"/>\n", attribute("name", keyword.name),
                     attribute("datatype", type),
                     attribute("arraysize", keyword.is_text ? "*" : ""), escaped(keyword.value));
}

/// BINARY2 flags a null cell and TABLEDATA leaves it empty. Otherwise an integer needs a marker.
bool needs_marker(const arrow::Field& field, Serialization serialization) {
  return arrow::is_integer(element_type(field.type())->id()) &&
         (serialization == Serialization::binary || is_array(*field.type()));
}

std::string marker_text(const StoredColumn& column) {
  if (!column.null_marker) return "";
  return with_number_type(*column.number_type, [&]<class T>(T) {
    return fmt::to_string(std::bit_cast<T>(static_cast<binary::BitsOf<T>>(*column.null_marker)));
  });
}

std::vector<StoredColumn> plan_columns(const TableFacts& facts, Serialization serialization) {
  std::vector<StoredColumn> columns;
  for (const ColumnFacts& own : facts.columns) {
    const Field field = facts.schema->fields()[columns.size()]->WithType(own.type);
    StoredColumn column = binary::column_for(field, own.longest_text);
    if (own.type->id() == arrow::Type::LARGE_LIST || is_text(*own.type))
      column.descriptor_bytes = 8;
    if (!own.is_ascii) column.element = Element::utf16;
    if (needs_marker(*field, serialization)) column.null_marker = own.marker;
    columns.push_back(std::move(column));
  }
  return columns;
}

class VotableEncoder : public Encoder {
 public:
  VotableEncoder(const TableFacts& facts, Serialization serialization, Base64 base64)
      : serialization_(serialization),
        base64_(base64),
        layout_(plan_columns(facts, serialization), serialization == Serialization::binary2) {}

  std::string header(const TableFacts& facts) const override {
    // The table's own frame is the one that no FIELD refers to.
    Metadata table = metadata_of(*facts.schema);
    std::string frames =
        coosys_of(table).empty() ? "" : "<COOSYS ID=\"table_frame\"" + coosys_of(table) + "/>\n";
    std::map<std::string, std::string> frame_ids;
    std::string fields;
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      const StoredColumn& column = layout_.columns[i];
      Metadata metadata = metadata_of(*column.field);
      const auto [datatype, arraysize] = votable::declaration_of(column, !is_tabledata());
      fields += "<FIELD" + attribute("name", column.field->name()) +
                attribute("datatype", datatype) + attribute("arraysize", arraysize);
      for (const char* key : {meta::unit, meta::ucd, meta::utype, meta::xtype})
        fields += attribute(key, metadata[key]);
      if (const std::string frame = coosys_of(metadata); !frame.empty()) {
        const auto [known, is_new] =
            frame_ids.emplace(frame, fmt::format("frame_{}", frame_ids.size() + 1));
        if (is_new) frames += "<COOSYS" + attribute("ID", known->second) + frame + "/>\n";
        fields += attribute("ref", known->second);
      }
      fields += ">" + description(metadata);
      if (column.null_marker && facts.columns[i].has_null)
        fields += "<VALUES" + attribute("null", marker_text(column)) + "/>";
      fields += "</FIELD>\n";
    }
    std::string parameters;
    for (const Keyword& keyword : keywords_of(*facts.schema)) parameters += parameter(keyword);
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<VOTABLE version=\"1.4\" xmlns=\"http://www.ivoa.net/xml/VOTable/v1.3\">\n"
        "<RESOURCE>\n{}<TABLE{}>{}\n{}{}<DATA><{}>{}\n",
        frames, attribute("name", table[meta::name]), description(table), parameters, fields, tag(),
        is_tabledata() ? "" : "<STREAM encoding=\"base64\">");
  }

  std::string_view encode(const Table& table, const Batch& batch, EncodingRoom& room) override {
    for (std::size_t i = 0; i < layout_.columns.size(); ++i)
      check_text(layout_.columns[i], *table->column_data()[i]);
    return is_tabledata() ? encode_tabledata(table, room) : encode_stream(table, batch, room);
  }

  void finish(Sink& sink) override {
    std::string last(votable::base64_room(left_over_.size()), '\0');
    last.resize(static_cast<std::size_t>(votable::encode_base64(base64_, left_over_, last.data()) -
                                         last.data()));
    sink.write(fmt::format("{}{}</{}></DATA>\n</TABLE>\n</RESOURCE>\n</VOTABLE>\n", last,
                           is_tabledata() ? "" : "</STREAM>", tag()));
  }

  Resumption::State state() const override { return {left_over_.begin(), left_over_.end()}; }
  void restore(std::span<const std::uint64_t> state) override {
    for (const std::uint64_t byte : state) left_over_ += static_cast<char>(byte);
  }

 private:
  bool is_tabledata() const { return serialization_ == Serialization::tabledata; }
  std::string_view tag() const {
    if (is_tabledata()) return "TABLEDATA";
    return serialization_ == Serialization::binary ? "BINARY" : "BINARY2";
  }

  void check_text(const StoredColumn& column, const arrow::ArrayData& cells) const {
    if (!is_text(*element_type(cells.type))) return;
    // The strings in an array are told apart by counting characters.
    text::Alphabet alphabet = is_tabledata() ? text::Alphabet::xml : text::Alphabet::utf8;
    if (is_tabledata() && column.text_width != 0) alphabet = text::Alphabet::printable_ascii;
    text::check_characters(*column.field, cells, alphabet,
                           fmt::format("has a character that {} cannot hold; {}", tag(),
                                       how_to_leave_out(column.field->name())));
  }

  std::string_view encode_tabledata(const Table& table, EncodingRoom& room) const {
    const std::size_t rows = rows_of(table);
    std::vector<std::unique_ptr<text::CellPrinter>> printers;
    std::size_t most_bytes = 10 * rows;
    for (const StoredColumn& column : layout_.columns) {
      printers.push_back(text::make_printer(*column.field, *table->column_data()[printers.size()],
                                            {.syntax = text::Syntax::xml,
                                             .string_width = column.text_width,
                                             .null_marker = marker_text(column)}));
      most_bytes += printers.back()->most_bytes() + 9 * rows;
    }
    room.bytes.make_room(most_bytes);
    char* out = room.bytes.data();
    const auto put = [&out](std::string_view markup) { out += markup.copy(out, markup.size()); };
    for (std::size_t row = 0; row < rows; ++row) {
      put("<TR>");
      for (const auto& printer : printers) {
        put("<TD>");
        out = printer->print(row, out);
        put("</TD>");
      }
      put("</TR>\n");
    }
    return {room.bytes.data(), out};
  }

  void set_null_flags(const Table& table, char* rows) const {
    const std::size_t count = rows_of(table);
    const std::size_t stride = layout_.row_bytes;
    for (std::size_t column = 0; column < layout_.columns.size(); ++column) {
      char* const flags = rows + column / 8;
      for (std::size_t row = 0; column % 8 == 0 && row < count; ++row) flags[row * stride] = 0;
      const Bits valid = Bits::validity(*table->column_data()[column]);
      const char flag = votable::StreamLayout::flag_of(column);
      for (std::size_t row = 0; !valid.all_set() && row < count; ++row)
        flags[row * stride] = static_cast<char>(flags[row * stride] | (valid[row] ? 0 : flag));
    }
  }

  /// Puts each variable cell in the place of its descriptor, and returns the end.
  char* inline_arrays(std::string_view rows, std::string_view heap, char* out) const {
    for (const char* cell = rows.data(); cell != std::to_address(rows.end());) {
      for (const votable::StreamLayout::Run& run : layout_.runs) {
        out = std::copy_n(cell, run.bytes, out);
        cell += run.bytes;
        if (run.variable == nullptr) break;
        const binary::ArrayDescriptor array = binary::load_descriptor(cell, 8);
        out = std::copy_n(cell, 4, out);
        out = std::copy_n(heap.data() + array.offset,
                          run.variable->bytes_of(array.count * run.variable->per_count), out);
        cell += 8;
      }
    }
    return out;
  }

  std::string_view encode_stream(const Table& table, const Batch& batch, EncodingRoom& room) {
    // Room is left in front for what the last batch had beyond its last whole line.
    constexpr std::size_t lead = votable::base64_line_bytes;
    const std::size_t fixed_bytes = rows_of(table) * layout_.row_bytes;
    room.bytes.make_room(lead + fixed_bytes);
    room.heap.clear();
    char* start = room.bytes.data() + lead;
    char* end = start + fixed_bytes;
    for (std::size_t i = 0; i < layout_.columns.size(); ++i)
      binary::encode_column(layout_.columns[i], *table->column_data()[i], start, layout_.row_bytes,
                            room.heap);
    if (layout_.flag_bytes != 0) set_null_flags(table, start);
    if (!layout_.is_fixed()) {
      room.spare.make_room(lead + fixed_bytes + room.heap.size());
      end = inline_arrays({start, end}, room.heap, room.spare.data() + lead);
      start = room.spare.data() + lead;
    }
    batch.in_turn(0, [&] {
      start -= left_over_.size();
      left_over_.copy(start, left_over_.size());
      left_over_.assign(end - (end - start) % static_cast<std::ptrdiff_t>(lead), end);
      end -= left_over_.size();
    });
    Buffer<char>& lines = layout_.is_fixed() ? room.spare : room.bytes;
    lines.make_room(votable::base64_room(static_cast<std::size_t>(end - start)));
    return {lines.data(), votable::encode_base64(base64_, {start, end}, lines.data())};
  }

  Serialization serialization_;
  Base64 base64_;
  votable::StreamLayout layout_;
  std::string left_over_;
};

/// VOTable's only unsigned integer is the byte, and its bytes are only unsigned.
Type type_for(const arrow::Field& field) {
  const std::map<arrow::Type::type, Type> wider{{arrow::Type::INT8, arrow::int16()},
                                                {arrow::Type::UINT16, arrow::int32()},
                                                {arrow::Type::UINT32, arrow::int64()},
                                                {arrow::Type::UINT64, arrow::int64()}};
  const auto found = wider.find(element_type(field.type())->id());
  return found == wider.end() ? field.type() : with_element_type(field.type(), found->second);
}

}  // namespace

RowFormat votable_format(Serialization serialization) {
  return {.title = "VOTable",
          .type_for = type_for,
          .needs =
              [=](const arrow::Field& field) {
                const bool holds_text = is_text(*element_type(field.type()));
                return Needs{.text_width = holds_text && is_array(*field.type()),
                             .ascii = holds_text,
                             .null_marker = needs_marker(field, serialization)};
              },
          .make_encoder =
              [=](const TableFacts& facts, const IoTuning& tuning) {
                return std::make_unique<VotableEncoder>(facts, serialization, tuning.base64);
              }};
}

}  // namespace skytune
