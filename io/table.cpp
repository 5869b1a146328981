#include "io/table.h"

#include <arrow/util/key_value_metadata.h>

namespace skytune {

Field make_field(const std::string& name, std::shared_ptr<arrow::DataType> type,
                 const Metadata& metadata) {
  auto pairs = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : metadata) {
    if (!value.empty()) pairs->Append(key, value);
  }
  return arrow::field(name, std::move(type), true, std::move(pairs));
}

Metadata metadata_of(const arrow::Field& field) {
  if (!field.metadata()) return {};
  const auto pairs = field.metadata()->sorted_pairs();
  return {pairs.begin(), pairs.end()};
}

std::string metadata_of(const arrow::Field& field, const std::string& key) {
  return metadata_of(field)[key];
}

}  // namespace skytune
