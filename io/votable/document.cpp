#include "io/votable/document.h"

#include <algorithm>
#include <set>

#include "core/progress.h"
#include "core/text.h"
#include "io/keywords.h"
#include "io/votable/field.h"
#include "io/votable/xml.h"

namespace skytune::votable {
namespace {

constexpr std::size_t most_depth = 200;
constexpr std::size_t most_text_bytes = std::size_t{1} << 20;

/// Follows the open elements, counts tables, and acts on a service's QUERY_STATUS.
class DocumentParser : public XmlParser {
 public:
  DocumentParser(std::string name, const std::string& encoding)
      : XmlParser(encoding), name_(std::move(name)) {}

  /// Reads on, until the end or stop().
  void read(ByteReader& bytes) {
    for (bool goes_on = true; goes_on;) {
      const std::string chunk = bytes.text(16384);
      // expat holds an unfinished token whole.
      ByteReader::check_row_size(quiet_bytes_ += chunk.size());
      goes_on = feed(chunk, chunk.empty()) && !chunk.empty();
    }
  }

  std::size_t tables() const { return tables_; }
  using XmlParser::line;

 protected:
  void start(std::string_view name, const Attributes& attributes) override {
    const std::string_view tag = local_name(name);
    if (open_.empty() && tag != "VOTABLE") throw Error("is XML, but <{}> and not a VOTable", name);
    if (open_.size() == most_depth) throw Error("elements nest over {} deep", most_depth);
    open_.emplace_back(name);
    text_.clear();
    quiet_bytes_ = 0;
    tables_ += tag == "TABLE" ? 1 : 0;
    if (tag == "INFO")
      status_ = attributes["name"] == "QUERY_STATUS" ? upper_case(attributes["value"]) : "";
  }

  void end(std::string_view name) override {
    open_.pop_back();
    if (local_name(name) != "INFO") return;
    if (status_ == "ERROR") {
      throw Error("the table is incomplete: the service reports QUERY_STATUS=ERROR, {:?}",
                  trim(text_).substr(0, 300));
    }
    if (status_ == "OVERFLOW")
      notice(
          fmt::format("{}: the service left rows out at its limit (QUERY_STATUS=OVERFLOW)", name_));
  }

  void characters(std::string_view text) override {
    quiet_bytes_ = 0;
    if (text_.size() < most_text_bytes) text_ += text;
  }

  const std::vector<std::string>& open_elements() const { return open_; }
  /// Of the innermost element's parent.
  std::string_view parent() const {
    return open_.size() < 2 ? "" : local_name(open_[open_.size() - 2]);
  }
  /// Since the last start tag.
  std::string text() const { return std::string(trim(text_)); }

 private:
  std::string name_;
  std::vector<std::string> open_;
  std::string text_;
  std::string status_;
  std::size_t tables_ = 0;
  std::size_t quiet_bytes_ = 0;
};

class TableFinder : public DocumentParser {
 public:
  TableFinder(std::string part, const std::string& name)
      : DocumentParser(name, ""), part_(std::move(part)) {}

  /// Whether the document was read to its end.
  bool has_read_all() const { return open_elements().empty(); }

  TableDescription finish() {
    if (!chosen_) {
      if (known_.empty()) throw Error("holds no table");
      throw unknown_name("table", part_, known_);
    }
    if (chosen_->fields.empty()) throw Error("the table has no columns");
    arrow::FieldVector fields;
    for (FieldElement& field : chosen_->fields) {
      const auto grouped = group_of_.find(field.id);
      if (!frames_.contains(field.reference) && grouped != group_of_.end())
        field.reference = grouped->second;
      if (const auto frame = frames_.find(field.reference); frame != frames_.end()) {
        field.metadata.insert(frame->second.begin(), frame->second.end());
        referred_to_.insert(field.reference);
      }
      found_.columns.push_back(
          at_place("column '" + field.name + "'", [&] { return column_of(field); }));
      found_.null_values.push_back(field.null_value);
      fields.push_back(found_.columns.back().field);
    }
    // A COOSYS that nothing refers to can only be meant for the whole table.
    std::vector<Metadata> unclaimed;
    for (const std::string& id : chosen_->frames_in_scope) {
      if (!referred_to_.contains(id)) unclaimed.push_back(frames_[id]);
    }
    chosen_->metadata.merge(frame_of_table(unclaimed));
    found_.schema = make_schema(fields, chosen_->metadata);
    found_.encoding = declared_encoding();
    return std::move(found_);
  }

 private:
  struct TableElement {
    std::string id;
    std::vector<FieldElement> fields;
    Metadata metadata;
    std::vector<std::string> frames_in_scope;
  };

  void start(std::string_view name, const Attributes& attributes) override {
    DocumentParser::start(name, attributes);
    stop_if_ready();
    const std::string_view tag = local_name(name);
    if (tag == "TD" || tag == "TR") return;
    if (const std::string id = attributes["ID"]; !id.empty()) ids_.insert(id);
    if (tag == "RESOURCE") scope_starts_.push_back(frames_in_scope_.size());
    if (tag == "TABLE") start_table(attributes);
    if (tag == "COOSYS") start_frame(attributes);
    if (tag == "GROUP") group_frame_ = attributes["ref"];
    if (tag == "FIELDref" && !group_frame_.empty())
      group_of_.emplace(attributes["ref"], group_frame_);
    if (tag == "FIELD" && parent() == "TABLE") start_field(attributes);
    if (tag == "VALUES") start_values(attributes);
    if (tag == "PARAM" && parent() == "TABLE") add_parameter(attributes);
    if (is_in_chosen_) start_data(tag, attributes);
  }

  void end(std::string_view name) override {
    const std::string_view tag = local_name(name);
    if (tag == "DESCRIPTION" && parent() == "TABLE") table_.metadata[meta::description] = text();
    if (tag == "DESCRIPTION" && parent() == "FIELD" && !table_.fields.empty())
      table_.fields.back().metadata[meta::description] = text();
    if (tag == "GROUP" || tag == "COOSYS") group_frame_.clear();
    if (tag == "RESOURCE") {
      frames_in_scope_.resize(scope_starts_.back());
      scope_starts_.pop_back();
    }
    // An element that is its own end, as <TABLEDATA/> is, has no rows to come back for.
    if (is_at_data_ && offset_after() == found_.data_offset)
      found_.serialization = Serialization::none;
    is_at_data_ = false;
    if (tag == "TABLE") {
      if (std::exchange(is_in_chosen_, false)) choose_current();
      if (!table_.id.empty()) earlier_fields_[table_.id] = table_.fields;
    }
    DocumentParser::end(name);
  }

  void characters(std::string_view text) override {
    DocumentParser::characters(text);
    stop_if_ready();
  }

  /// Inside the rows, once every reference is known. A COOSYS may come after the table.
  void stop_if_ready() {
    if (!std::exchange(is_at_data_, false)) return;
    const auto is_known = [&](const FieldElement& field) {
      return field.reference.empty() || ids_.contains(field.reference);
    };
    if (std::ranges::all_of(chosen_->fields, is_known)) stop();
  }

  void start_table(const Attributes& attributes) {
    table_ = {.id = attributes["ID"], .metadata = {{meta::name, attributes["name"]}}};
    if (const auto earlier = earlier_fields_.find(attributes["ref"]);
        earlier != earlier_fields_.end())
      table_.fields = earlier->second;
    is_in_chosen_ = false;
    if (chosen_) return;
    for (const std::string& label : {std::to_string(tables()), table_.id, attributes["name"]}) {
      if (!label.empty()) known_.push_back(label);
      is_in_chosen_ |= part_.empty() || lower_case(label) == lower_case(part_);
    }
  }

  void start_frame(const Attributes& attributes) {
    std::string id = attributes["ID"];
    if (id.empty()) id = fmt::format(" {}", frames_.size());
    // The standard's default system.
    const std::string system = attributes["system"].empty() ? "eq_FK5" : attributes["system"];
    frames_[id] = {{meta::frame, frame_of_coosys(system)},
                   {meta::equinox, year_of(attributes["equinox"])},
                   {meta::epoch, attributes["epoch"]}};
    frames_in_scope_.push_back(id);
    group_frame_ = id;
  }

  void start_field(const Attributes& attributes) {
    FieldElement field{.id = attributes["ID"],
                       .name = attributes["name"],
                       .datatype = attributes["datatype"],
                       .arraysize = attributes["arraysize"],
                       .reference = attributes["ref"]};
    for (const char* key : {meta::unit, meta::ucd, meta::utype, meta::xtype})
      field.metadata[key] = attributes[key];
    referred_to_.insert(field.reference);
    table_.fields.push_back(std::move(field));
  }

  void start_values(const Attributes& attributes) {
    const std::string reference = attributes["ref"];
    const std::string null = reference.empty() ? attributes["null"] : null_values_[reference];
    null_values_[attributes["ID"]] = null;
    if (parent() == "FIELD" && !table_.fields.empty()) table_.fields.back().null_value = null;
  }

  void add_parameter(const Attributes& attributes) {
    const std::string datatype = attributes["datatype"];
    std::string value = attributes["value"];
    if (datatype == "boolean") value = upper_case(value.substr(0, 1));
    add_keyword(table_.metadata, {.name = attributes["name"],
                                  .value = value,
                                  .is_text = datatype == "char" || datatype == "unicodeChar"});
  }

  void start_data(std::string_view tag, const Attributes& attributes) {
    if (tag == "FITS") throw Error("its rows are FITS inside VOTable, which cannot be read");
    if (tag == "STREAM" && !attributes["href"].empty())
      throw Error("its rows are at {:?}, and links are never followed", attributes["href"]);
    if (tag == "STREAM" && attributes["encoding"] != "base64")
      throw Error("its STREAM has the encoding {:?}, not base64", attributes["encoding"]);
    if (chosen_ || (tag != "TABLEDATA" && tag != "STREAM")) return;
    found_.serialization = parent() == "BINARY2" ? Serialization::binary2 : Serialization::binary;
    if (tag == "TABLEDATA") found_.serialization = Serialization::tabledata;
    found_.data_offset = offset_after();
    found_.open_elements = open_elements();
    is_at_data_ = true;
    choose_current();
  }

  void choose_current() {
    if (chosen_) return;
    chosen_ = table_;
    chosen_->frames_in_scope = frames_in_scope_;
  }

  std::string part_;
  std::vector<std::string> known_;
  TableElement table_;
  bool is_in_chosen_ = false;
  /// From the start tag of the chosen table's rows until the next event.
  bool is_at_data_ = false;
  std::optional<TableElement> chosen_;
  TableDescription found_;

  // By ID.
  std::set<std::string> ids_;
  std::set<std::string> referred_to_;
  std::map<std::string, Metadata> frames_;
  std::map<std::string, std::string> group_of_;
  std::map<std::string, std::string> null_values_;
  std::map<std::string, std::vector<FieldElement>> earlier_fields_;
  std::string group_frame_;
  std::vector<std::string> frames_in_scope_;
  std::vector<std::size_t> scope_starts_;
};

void mention_other_tables(const std::string& name, std::size_t tables) {
  if (tables > 1)
    notice(fmt::format("{0}: reading the first of {1} tables; {0}#2 picks the next", name, tables));
}

}  // namespace

TableDescription describe_table(ByteReader& bytes, const std::string& part,
                                const std::string& name) {
  TableFinder finder(part, name);
  try {
    finder.read(bytes);
  } catch (const Error& error) {
    throw Error("line {}: {}", finder.line(), error.what());
  }
  TableDescription table = finder.finish();
  table.is_checked = finder.has_read_all();
  if (table.is_checked && part.empty()) mention_other_tables(name, finder.tables());
  return table;
}

void check_ending(ByteReader& bytes, const TableDescription& table, bool mentions_other_tables,
                  const std::string& name) {
  DocumentParser parser(name, table.encoding);
  for (const std::string& element : table.open_elements) parser.feed("<" + element + ">", false);
  parser.read(bytes);
  if (mentions_other_tables) mention_other_tables(name, parser.tables());
}

Schema schema_in(std::string_view document) {
  TableFinder finder("", "");
  finder.feed(document, true);
  return finder.finish().schema;
}

}  // namespace skytune::votable
