#include <algorithm>
#include <cstdlib>

#include "io/fits/cfitsio.h"
#include "io/fits/header.h"

namespace skytune::fits {
namespace {

constexpr std::size_t card_bytes = 80;
/// What one card can hold between its quotes.
constexpr std::size_t longest_short_string = 68;

/// cfitsio formats the cards, in a file that exists only in memory.
class HeaderBuilder {
 public:
  HeaderBuilder() {
    fitsfile* created = nullptr;
    fits_create_file(&created, "mem://", &status_);
    check(status_, "make a FITS header");
    file_.reset(created);
    fits_create_img(file_.get(), BYTE_IMG, 0, nullptr, &status_);
  }

  void start_table(const std::vector<StoredColumn>& columns) {
    std::vector<std::string> names;
    std::vector<std::string> forms;
    for (const StoredColumn& column : columns) {
      names.push_back(column.field->name());
      forms.push_back(column.letter == 'A' ? fmt::format("{}A", column.width)
                                           : std::string(1, column.letter));
    }
    const auto pointers = [](std::vector<std::string>& texts) {
      std::vector<char*> result;
      result.reserve(texts.size());
      for (std::string& text : texts) result.push_back(text.data());
      return result;
    };
    fits_create_tbl(file_.get(), BINARY_TBL, 0, static_cast<int>(columns.size()),
                    pointers(names).data(), pointers(forms).data(), nullptr, nullptr, &status_);
  }

  void add_text(const std::string& name, const std::string& value) {
    // A quote is written twice.
    if (value.size() + static_cast<std::size_t>(std::ranges::count(value, '\'')) >
        longest_short_string) {
      fits_write_key_longwarn(file_.get(), &status_);
    }
    fits_write_key_longstr(file_.get(), name.c_str(), value.c_str(), nullptr, &status_);
  }

  void add_number(const std::string& name, const std::string& digits) {
    fits_write_record(file_.get(), number_card(name, digits).c_str(), &status_);
  }

  static std::string number_card(const std::string& name, const std::string& digits) {
    return fmt::format("{:<80}", fmt::format("{:<8}= {:>20}", name, digits));
  }

  /// The current HDU's cards, padded to whole records.
  std::string text() {
    char* cards = nullptr;
    int count = 0;
    fits_hdr2str(file_.get(), 0, nullptr, 0, &cards, &count, &status_);
    std::string header = adopt(cards);
    check(status_, "make a FITS header");
    header.resize((header.size() + record_bytes - 1) / record_bytes * record_bytes, ' ');
    return header;
  }

 private:
  OpenFile file_;
  int status_ = 0;
};

void describe_column(HeaderBuilder& header, const StoredColumn& column, std::size_t number) {
  const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, number); };
  if (column.null_marker) header.add_number(key("TNULL"), std::to_string(*column.null_marker));
  if (arrow::is_integer(column.field->type()->id())) {
    with_number_type(*column.field->type(), [&]<class T>(T) {
      if (!is_offset_integer<T>) return;
      header.add_number(key("TZERO"),
                        fmt::format("{}{}", sizeof(T) == 1 ? "-" : "", flipped_bit<T>));
    });
  }
  Metadata metadata = metadata_of(*column.field);
  for (const auto& [meaning, stem] : metadata_keywords) {
    const std::string& value = metadata[meaning];
    if (value.empty()) continue;
    if (std::string_view(meaning) == meta::equinox) {
      header.add_number(key(stem), value);
    } else {
      header.add_text(key(stem), value);
    }
  }
}

}  // namespace

std::string encode_headers(const TableLayout& layout) {
  constexpr std::size_t most_columns = 999;
  if (layout.columns.size() > most_columns) {
    throw Error("a FITS table holds at most {} columns, and this one has {}; write CSV instead",
                most_columns, layout.columns.size());
  }
  for (const StoredColumn& column : layout.columns) {
    if (column.field->name().size() > longest_short_string) {
      throw Error(
          "FITS limits a column's name to {} characters, and '{}' is longer; write CSV instead",
          longest_short_string, column.field->name());
    }
  }
  HeaderBuilder header;
  const std::string primary = header.text();
  header.start_table(layout.columns);
  for (std::size_t i = 0; i < layout.columns.size(); ++i)
    describe_column(header, layout.columns[i], i + 1);
  // Told the true count, cfitsio would allocate the rows. The standard makes NAXIS2 the fifth card.
  return primary +
         header.text().replace(4 * card_bytes, card_bytes,
                               HeaderBuilder::number_card("NAXIS2", std::to_string(layout.rows)));
}

}  // namespace skytune::fits
