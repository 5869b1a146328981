#include <algorithm>
#include <cmath>

#include "core/progress.h"
#include "core/text.h"
#include "io/fits/cfitsio.h"
#include "io/fits/header.h"

namespace skytune::fits {
namespace {

/// The keywords of the current HDU, read once: cfitsio's own look-up scans the header each time.
class Keywords {
 public:
  explicit Keywords(fitsfile* file) : file_(file) {
    int status = 0;
    int cards = 0;
    fits_get_hdrspace(file, &cards, nullptr, &status);
    for (int number = 1; number <= cards; ++number) {
      std::array<char, FLEN_CARD> card{};
      fits_read_record(file, number, card.data(), &status);
      card_numbers_.emplace(trim(std::string_view(card.data()).substr(0, 8)), number);
    }
    check(status, "read the header");
  }

  /// Empty where the keyword is absent or has no value.
  std::string text(const std::string& name) const {
    char* value = nullptr;
    read(name,
         [&](int* status) { fits_read_key_longstr(file_, name.c_str(), &value, nullptr, status); });
    return std::string(trim(adopt(value)));
  }

  template <class T>
  std::optional<T> number(const std::string& name) const {
    T value = 0;
    const int type = std::is_integral_v<T> ? TLONGLONG : TDOUBLE;
    const bool found = read(name, [&](int* status) {
      fits_read_key(file_, type, name.c_str(), &value, nullptr, status);
    });
    return found ? std::optional(value) : std::nullopt;
  }

 private:
  template <class Read>
  bool read(const std::string& name, const Read& read_value) const {
    const auto found = card_numbers_.find(name);
    if (found == card_numbers_.end()) return false;
    int status = 0;
    fits_movabs_key(file_, found->second, &status);
    read_value(&status);
    if (status == VALUE_UNDEFINED) return false;
    check(status, "read keyword " + name);
    return true;
  }

  fitsfile* file_;
  std::map<std::string, int, std::less<>> card_numbers_;
};

struct Hdu {
  int number;  // The primary is 0.
  int type;
  std::string name;
};

std::vector<Hdu> list_hdus(fitsfile* file, std::size_t file_size) {
  std::vector<Hdu> hdus;
  for (int number = 0;; ++number) {
    int status = 0;
    int type = 0;
    fits_movabs_hdu(file, number + 1, &type, &status);
    if (status != 0) {
      // Anything may follow the last HDU, so a failure matters only while no table has been seen.
      const bool seen_table =
          std::ranges::any_of(hdus, [](const Hdu& hdu) { return hdu.type != IMAGE_HDU; });
      if (seen_table) break;
      if (status == END_OF_FILE || status == READ_ERROR) {
        throw Error("truncated: the file ends at byte {}, inside the header of HDU {}",
                    with_commas(file_size), number);
      }
      check(status, fmt::format("read the header of HDU {}", number));
    }
    hdus.push_back({.number = number, .type = type, .name = Keywords(file).text("EXTNAME")});
    LONGLONG end = 0;
    fits_get_hduaddrll(file, nullptr, nullptr, &end, &status);
    if (std::cmp_greater_equal(end, file_size)) break;
  }
  fits_clear_errmsg();
  return hdus;
}

Hdu pick_hdu(const std::vector<Hdu>& hdus, const std::string& part, const std::string& path) {
  std::vector<Hdu> tables;
  std::vector<std::string> known;
  for (const Hdu& hdu : hdus) {
    const bool picked = !part.empty() && (part == std::to_string(hdu.number) ||
                                          lower_case(part) == lower_case(hdu.name));
    if (picked && hdu.type == IMAGE_HDU) throw Error("HDU {} is not a table", part);
    if (picked) return hdu;
    if (hdu.type == IMAGE_HDU) continue;
    tables.push_back(hdu);
    known.push_back(std::to_string(hdu.number));
    if (!hdu.name.empty()) known.push_back(hdu.name);
  }
  if (tables.empty()) throw Error("holds no table");
  if (!part.empty()) throw unknown_name("HDU", part, known);
  if (tables.size() > 1) {
    notice(fmt::format("{0}: reading the first of {1} tables; {0}#{2} picks the next", path,
                       tables.size(), tables[1].number));
  }
  return tables.front();
}

/// Sets the scaling, and returns the type of the values that users see.
std::shared_ptr<arrow::DataType> apply_scaling(StoredColumn& column, double scale, double zero) {
  const NumberForm& form = number_form(column.letter);
  if (scale == 1 && zero == 0) return form.type;
  if (scale == 1 && zero == form.sign_offset) return form.offset_type;
  column.scale = scale;
  column.zero = zero;
  return arrow::float64();
}

StoredColumn read_column(const Keywords& keywords, int number, std::size_t offset) {
  const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, number); };
  std::string name = keywords.text(key("TTYPE"));
  if (name.empty()) name = key("col");

  std::string form = keywords.text(key("TFORM"));
  int code = 0;
  LONGLONG repeat = 0;
  long unit_width = 0;
  int status = 0;
  fits_binary_tformll(form.data(), &code, &repeat, &unit_width, &status);
  check(status, "read keyword " + key("TFORM"));
  const std::map<int, char> letters{{TLOGICAL, 'L'}, {TBYTE, 'B'},     {TSHORT, 'I'},
                                    {TLONG, 'J'},    {TLONGLONG, 'K'}, {TFLOAT, 'E'},
                                    {TDOUBLE, 'D'},  {TSTRING, 'A'}};
  const std::string shape = keywords.text(key("TDIM"));
  const bool one_string =
      (unit_width >= repeat || repeat == 0) && shape.find(',') == std::string::npos;
  if (!letters.contains(code) || !(code == TSTRING ? one_string : repeat == 1)) {
    throw Error(
        "column '{}' has TFORM '{}'{}; only columns of single real numbers, logicals and "
        "strings can be read",
        name, form, shape.empty() ? "" : " and TDIM " + shape);
  }
  StoredColumn column{.letter = letters.at(code),
                      .offset = offset,
                      .width = static_cast<std::size_t>(code == TSTRING ? repeat : unit_width)};

  Metadata metadata;
  for (const auto& [meaning, stem] : metadata_keywords)
    metadata[meaning] = keywords.text(key(stem));
  std::shared_ptr<arrow::DataType> type = code == TSTRING ? arrow::large_utf8() : arrow::boolean();
  if (code != TSTRING && code != TLOGICAL) {
    type = apply_scaling(column, keywords.number<double>(key("TSCAL")).value_or(1),
                         keywords.number<double>(key("TZERO")).value_or(0));
    if (code != TFLOAT && code != TDOUBLE)
      column.null_marker = keywords.number<LONGLONG>(key("TNULL"));
  }
  if (column.is_scaled()) {
    // An integer's display format would be illegal on the float64 that it has become.
    if (metadata[meta::display].find_first_of("IBOZ") == 0) metadata.erase(meta::display);
  } else if (column.null_marker) {
    metadata[meta::null_marker] = std::to_string(*column.null_marker);
  }
  column.field = make_field(name, type, metadata);
  return column;
}

TableLayout read_current_table(fitsfile* file, std::size_t file_size) {
  const Keywords keywords(file);
  if (keywords.text("ZTABLE") == "T")
    throw Error("the table is compressed; unpack it with funpack first");
  const auto count = [&](const char* name) {
    return static_cast<std::size_t>(keywords.number<LONGLONG>(name).value_or(0));
  };
  int status = 0;
  LONGLONG data_offset = 0;
  fits_get_hduaddrll(file, nullptr, &data_offset, nullptr, &status);
  check(status, "find the table's rows");
  TableLayout layout{.rows = count("NAXIS2"),
                     .row_bytes = count("NAXIS1"),
                     .data_offset = static_cast<std::size_t>(data_offset),
                     .frame = keywords.text("RADESYS"),
                     .equinox = keywords.text("EQUINOX")};
  // The older spelling, which the standard still defines.
  if (layout.frame.empty()) layout.frame = keywords.text("RADECSYS");

  std::size_t offset = 0;
  for (std::size_t number = 1; number <= count("TFIELDS"); ++number) {
    layout.columns.push_back(read_column(keywords, static_cast<int>(number), offset));
    offset += layout.columns.back().width;
  }
  if (offset == 0) throw Error("the table has no columns that hold anything");
  if (offset != layout.row_bytes) {
    throw Error("NAXIS1 is {}, but the columns take {} bytes", layout.row_bytes, offset);
  }
  const std::size_t rows_present = (file_size - std::min(file_size, layout.data_offset)) / offset;
  if (rows_present < layout.rows) {
    throw Error("truncated: the header gives {}, but the file ends in row {}",
                counted(layout.rows, "row"), with_commas(rows_present + 1));
  }
  return layout;
}

}  // namespace

TableLayout read_layout(const InputFile& file, const std::string& part) {
  const std::string path = file.path().string();
  return at_place(path, [&] {
    if (file.size() < record_bytes) {
      throw Error("truncated: the file ends at byte {}, inside its first header",
                  with_commas(file.size()));
    }
    int status = 0;
    fitsfile* opened = nullptr;
    // The disk-file call gives brackets and URLs in a name no special meaning.
    fits_open_diskfile(&opened, std::filesystem::absolute(path).c_str(), READONLY, &status);
    check(status, "read the primary header");
    const OpenFile fits(opened);

    const Hdu hdu = pick_hdu(list_hdus(fits.get(), file.size()), part, path);
    if (hdu.type != BINARY_TBL)
      throw Error("HDU {} is an ASCII table; only binary tables can be read", hdu.number);
    fits_movabs_hdu(fits.get(), hdu.number + 1, nullptr, &status);
    check(status, "read the table's header");
    return read_current_table(fits.get(), file.size());
  });
}

}  // namespace skytune::fits
