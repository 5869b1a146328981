#include "io/votable/reader.h"

#include <mutex>

#include "core/progress.h"
#include "core/text.h"
#include "io/text/parse.h"
#include "io/votable/rows.h"

namespace skytune {
namespace {

using votable::Serialization;

class VotableSource : public TableSource {
 public:
  VotableSource(SharedFile file, const std::string& part)
      : file_(std::move(file)), was_picked_(!part.empty()) {
    ByteReader bytes(file_);
    table_ = votable::describe_table(bytes, part, file_->path().string());
    schema_ = table_.schema;
  }

  std::string name(std::size_t /*file*/) const override { return file_->path().string(); }
  std::string format() const override {
    const Choices<Serialization> titles{{"VOTable", Serialization::none},
                                        {"VOTable TABLEDATA", Serialization::tabledata},
                                        {"VOTable BINARY", Serialization::binary},
                                        {"VOTable BINARY2", Serialization::binary2}};
    return name_of(table_.serialization, titles) + (is_gzip(*file_) ? ", gzip" : "");
  }
  Schema schema() const override { return schema_; }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    if (table_.serialization == Serialization::none) return [](Workspace&) { return std::nullopt; };
    const auto bytes = std::make_shared<ByteReader>(file_, table_.data_offset);
    const auto make = table_.serialization == Serialization::tabledata ? votable::tabledata_cursor
                                                                       : votable::stream_cursor;
    Cursor rows = make(bytes, {.table = &table_,
                               .columns = columns,
                               .wanted = select_fields(schema_, columns),
                               .tuning = tuning});
    return [this, bytes, rows = std::move(rows)](Workspace& workspace) {
      std::optional<Piece> piece = rows(workspace);
      if (!piece) {
        check_ending(*bytes);
      } else {
        piece->decode = [this, decode = std::move(piece->decode)] {
          return noting_overflow(decode);
        };
      }
      return piece;
    };
  }

  /// TABLEDATA can hold whole numbers that are too large for their declared type. Such a column
  /// becomes int64, so that they keep their values.
  void settle(const Columns& columns, const IoTuning& tuning) override {
    Columns narrow;
    for (const int column : columns) {
      if (can_widen(*schema_->field(column))) narrow.push_back(column);
    }
    while (table_.serialization == Serialization::tabledata && !narrow.empty()) {
      try {
        scan(*this, narrow, tuning, [](const Batch&) {});
        return;
      } catch (const TypesOutgrown&) {
        for (const auto& [column, cause] : std::exchange(overflows_, {})) {
          notice(
              fmt::format("{}: column '{}' is read as int64, because {}", name(0), column, cause));
          const int index = schema_->GetFieldIndex(column);
          const Field& field = schema_->field(index);
          schema_ = unwrap(schema_->SetField(
              index, field->WithType(with_element_type(field->type(), arrow::int64()))));
        }
      }
    }
  }

 private:
  static bool can_widen(const arrow::Field& field) {
    const arrow::DataType& type = *element_type(field.type());
    return arrow::is_integer(type.id()) && type.byte_width() < 8;
  }

  Table noting_overflow(const std::function<Table()>& decode) {
    try {
      return decode();
    } catch (const text::OutOfRange& error) {
      if (!can_widen(*schema_->GetFieldByName(error.column))) throw;
      const std::scoped_lock lock(mutex_);
      overflows_.emplace(error.column, error.what());
      throw TypesOutgrown("{}: column '{}': {}", name(0), error.column, error.what());
    }
  }

  void check_ending(ByteReader& bytes) {
    if (table_.is_checked) return;
    at_place(name(0), [&] { votable::check_ending(bytes, table_, !was_picked_, name(0)); });
    table_.is_checked = true;
  }

  SharedFile file_;
  bool was_picked_;
  votable::TableDescription table_;
  Schema schema_;
  std::mutex mutex_;
  std::map<std::string, std::string> overflows_;
};

}  // namespace

std::unique_ptr<TableSource> open_votable(SharedFile file, const std::string& part) {
  return std::make_unique<VotableSource>(std::move(file), part);
}

}  // namespace skytune
