#include <nlohmann/json.hpp>

#include "cli/text_table.h"
#include "cli/tools/tools.h"
#include "core/progress.h"
#include "core/text.h"
#include "io/formats.h"
#include "io/keywords.h"
#include "jobs/positions/frame.h"

namespace skytune {
namespace {

using Json = nlohmann::ordered_json;

/// "float64", "text", "int16[4,2]" or "bool[*]".
std::string type_name(const arrow::Field& field) {
  const arrow::DataType& element = *element_type(field.type());
  std::string name = is_text(element) ? "text" : element.ToString();
  if (arrow::is_floating(element.id())) name = fmt::format("float{}", element.bit_width());
  const Shape shape = shape_of(field);
  return shape.empty() ? name : name + "[" + shape_text(shape, ",") + "]";
}

/// What match would take, or null where it would have to be told.
Json positions_of(const arrow::Schema& schema) {
  try {
    const CoordinateColumns ra = find_coordinate(schema, Axis::longitude, "", "");
    const CoordinateColumns dec = find_coordinate(schema, Axis::latitude, "", "");
    return {{"ra", ra.label},
            {"dec", dec.label},
            {"frame", Frame::declared(schema, *schema.field(ra.indices.back())).label()}};
  } catch (const Error&) {
    return nullptr;
  }
}

Json describe(const std::string& input) {
  const ProgressBar bar;
  const std::unique_ptr<TableSource> source = open_tables({input});
  source->settle(all_columns(*source), {});
  const std::size_t rows = count_rows(*source, {});
  const Schema schema = source->schema();

  Json table{{"file", input}, {"format", source->format()}, {"rows", rows}};
  Metadata own = metadata_of(*schema);
  for (const char* key : {meta::name, meta::description}) {
    if (!own[key].empty()) table[key] = own[key];
  }
  table["positions"] = positions_of(*schema);
  table["columns"] = Json::array();
  for (const Field& field : schema->fields()) {
    Json column{{"name", field->name()}, {"type", type_name(*field)}};
    Metadata metadata = metadata_of(*field);
    for (const char* key : {meta::unit, meta::ucd, meta::utype, meta::xtype, meta::frame,
                            meta::equinox, meta::epoch, meta::element, meta::description}) {
      if (!metadata[key].empty()) column[key] = metadata[key];
    }
    table["columns"].push_back(column);
  }
  table["keywords"] = Json::object();
  for (const Keyword& keyword : keywords_of(*schema))
    table["keywords"][keyword.name] = keyword.value;
  return table;
}

void print(const Json& table) {
  const auto text = [](const Json& object, const char* key) {
    return printable(object.value(key, ""));
  };
  fmt::print("{}: {}, {}, {}\n", text(table, "file"), text(table, "format"),
             counted(table["rows"], "row"), counted(table["columns"].size(), "column"));
  if (table.contains(meta::name)) fmt::print("Name: {}\n", text(table, meta::name));
  if (const Json& positions = table["positions"]; !positions.is_null())
    fmt::print("Positions: {} and {} ({})\n", text(positions, "ra"), text(positions, "dec"),
               text(positions, "frame"));
  fmt::print("\n");
  TextTable columns({"column", "type", "unit", "UCD", "description"});
  for (const Json& column : table["columns"]) {
    const std::string description = column.value(meta::description, "");
    columns.add({text(column, "name"), text(column, "type"), text(column, meta::unit),
                 text(column, meta::ucd),
                 printable(description.substr(0, description.find('\n')))});
  }
  columns.print();
}

ExitStatus run_info(const Invocation& invocation) {
  const std::vector<std::string>& inputs = invocation.arguments.inputs;
  if (inputs.size() != 1) throw Error("info takes one table, and was given {}", inputs.size());
  const Json table = describe(inputs.front());
  if (invocation.has("json")) {
    fmt::print("{}\n", table.dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    print(table);
  }
  return ExitStatus::done;
}

}  // namespace

Command info_command() {
  return {
      .name = "info",
      .summary = "Show a table's format, size, columns and positions",
      .example = "skytune info gaia.fits",
      .inputs =
          Option{
              .value_name = "INPUT",
              .help =
                  "A table or a folder of them; FILE#2 or FILE#NAME picks one of a file's tables",
              .required = true},
      .options = {{.name = "json", .help = "Print JSON, with the table's keywords too"}},
      .run = run_info};
}

}  // namespace skytune
