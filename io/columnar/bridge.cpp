#include "io/columnar/bridge.h"

#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/thread_pool.h>

#include <algorithm>
#include <numeric>

#include "core/progress.h"
#include "core/text.h"
#include "io/astropy_header.h"
#include "io/text/print.h"
#include "io/votable/document.h"

namespace skytune::columnar {
namespace {

constexpr const char* astropy_key = "table_meta_yaml";
constexpr const char* voparquet_key = "IVOA.VOTable-Parquet.content";

/// Gathers Arrow's many small writes.
class GatheringStream : public arrow::io::OutputStream {
 public:
  explicit GatheringStream(std::function<void(std::string_view)> write,
                           const std::size_t* origin = nullptr)
      : write_(std::move(write)), origin_(origin) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    const std::string_view bytes(static_cast<const char*>(data), static_cast<std::size_t>(size));
    position_ += size;
    constexpr std::size_t worth_a_call = 65536;
    if (pending_.size() + bytes.size() >= worth_a_call) return pass_on(bytes);
    pending_ += bytes;
    return arrow::Status::OK();
  }
  arrow::Status Close() override {
    is_closed_ = true;
    return pass_on({});
  }
  arrow::Result<std::int64_t> Tell() const override {
    return position_ + static_cast<std::int64_t>(origin_ != nullptr ? *origin_ : 0);
  }
  bool closed() const override { return is_closed_; }

 private:
  arrow::Status pass_on(std::string_view bytes) {
    try {
      write_(std::exchange(pending_, {}));
      write_(bytes);
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
    return arrow::Status::OK();
  }

  std::function<void(std::string_view)> write_;
  const std::size_t* origin_;
  std::string pending_;
  std::int64_t position_ = 0;
  bool is_closed_ = false;
};

Type type_to_read(const Type& type) {
  switch (type->id()) {
    case arrow::Type::STRING:
    case arrow::Type::STRING_VIEW:
      return arrow::large_utf8();
    case arrow::Type::DICTIONARY:
      return type_to_read(static_cast<const arrow::DictionaryType&>(*type).value_type());
    case arrow::Type::LIST:
    case arrow::Type::LARGE_LIST:
      return arrow::large_list(type_to_read(type->field(0)->type()));
    case arrow::Type::FIXED_SIZE_LIST:
      return with_element_type(type, type_to_read(element_type(type)));
    default:
      return type;
  }
}

Type type_to_write(const Type& type) {
  if (!is_array(*type)) return is_text(*type) ? arrow::utf8() : type;
  const Type element = type_to_write(element_type(type));
  // Arrow cannot read back Parquet arrays whose fixed size is 0.
  const bool is_fixed = type->id() == arrow::Type::FIXED_SIZE_LIST &&
                        static_cast<const arrow::FixedSizeListType&>(*type).list_size() != 0;
  return !is_fixed ? arrow::list(element) : with_element_type(type, element);
}

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(const InputFile& file) {
  return unwrap(arrow::io::ReadableFile::Open(fmt::format("/dev/fd/{}", file.descriptor())));
}

std::shared_ptr<arrow::io::OutputStream> as_arrow_stream(Sink& sink, const std::size_t* origin) {
  return std::make_shared<GatheringStream>([&sink](std::string_view bytes) { sink.write(bytes); },
                                           origin);
}

Batches set_aside(arrow::RecordBatchReader& batches) {
  AppendFile file;
  std::exception_ptr failure;
  GatheringStream stream([&](std::string_view bytes) {
    try {
      if (!failure) file.append(bytes);
    } catch (const Error& error) {
      failure = std::make_exception_ptr(RowError(0, "", "{}", error.what()));
    }
  });
  const auto writer = unwrap(arrow::ipc::MakeStreamWriter(&stream, batches.schema()));
  while (const Table rows = failure ? nullptr : unwrap(batches.Next())) {
    require(rows->ValidateFull());
    require(writer->WriteRecordBatch(*rows));
  }
  require(writer->Close());
  require(stream.Close());
  if (failure) std::rethrow_exception(failure);
  return unwrap(
      arrow::ipc::RecordBatchStreamReader::Open(as_arrow_file(file.reopen("a temporary file"))));
}

bool use_arrow_threads(const IoTuning& tuning) {
  require(arrow::SetCpuThreadPoolCapacity(static_cast<int>(tuning.workers())));
  return tuning.workers() > 1;
}

Schema schema_to_read(const arrow::Schema& stored, const std::string& name) {
  if (stored.num_fields() == 0) throw Error("the table has no columns");
  arrow::FieldVector fields;
  for (const Field& field : stored.fields()) {
    Metadata own = metadata_of(*field);
    std::erase_if(own, [](const auto& entry) { return entry.first == "PARQUET:field_id"; });
    fields.push_back(make_field(field->name(), type_to_read(field->type()), own));
  }
  Metadata metadata = metadata_of(stored);
  const std::string yaml = metadata[astropy_key];
  const std::string votable = metadata[voparquet_key];
  // These describe the columns as they were stored, and would be wrong for any others.
  std::erase_if(metadata, [](const auto& entry) {
    const std::string& key = entry.first;
    return key == astropy_key || key == "pandas" || key == "ARROW:schema" ||
           key.starts_with("table::") || key.starts_with("IVOA.");
  });
  Schema schema = make_schema(fields, metadata);
  try {
    if (!votable.empty()) schema = with_missing_metadata(*schema, *votable::schema_in(votable));
  } catch (const Error& error) {
    notice(fmt::format("{}: ignoring its VOParquet header: {}", name, error.what()));
  }
  return yaml.empty() ? schema : annotated(schema, yaml, name);
}

Schema schema_to_write(const arrow::Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema.fields())
    fields.push_back(field->WithType(type_to_write(field->type())));
  Metadata metadata = metadata_of(schema);
  metadata[astropy_key] = join(astropy_header_lines(schema, true), "\n");
  return make_schema(fields, metadata);
}

Table converted(const Table& stored, const Columns& columns, const Schema& wanted) {
  std::vector<Column> cells;
  cells.reserve(columns.size());
  for (const int column : columns)
    cells.push_back(cast(stored->column_data(column), wanted->fields()[cells.size()]->type()));
  return make_table(wanted, rows_of(stored), std::move(cells));
}

Table batch_to_write(const Table& table, const Schema& schema) {
  Columns columns(static_cast<std::size_t>(table->num_columns()));
  std::iota(columns.begin(), columns.end(), 0);
  for (const int column : columns) {
    const std::string& name = table->column_name(column);
    text::check_characters(
        *schema->field(column), *table->column_data(column), text::Alphabet::utf8,
        "is not UTF-8; leave it out with skytune convert --exclude '" + name + "'");
  }
  return converted(table, columns, schema);
}

Projection::Projection(const Columns& columns) : stored(columns) {
  std::ranges::sort(stored);
  stored.erase(std::ranges::unique(stored).begin(), stored.end());
  for (const int column : columns)
    places.push_back(static_cast<int>(std::ranges::lower_bound(stored, column) - stored.begin()));
}

}  // namespace skytune::columnar
