#include <arrow/util/uri.h>

#include <algorithm>
#include <set>

#include "core/inputs.h"
#include "core/progress.h"
#include "core/text.h"

#include "io/adapters.h"
#include "io/columnar/columnar.h"
#include "io/concatenate.h"
#include "io/csv/reader.h"
#include "io/fits/reader.h"
#include "io/formats.h"
#include "io/lent_table.h"
#include "io/votable/reader.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

enum class Content { fits, xml, parquet, ipc, text };

/// An Error for what is known not to be a table that we read.
Content recognise(const SharedFile& file) {
  std::string start = ByteReader(file).text(4096);
  if (start.empty()) throw Error("is empty");
  if (start.starts_with("SIMPLE  =")) return Content::fits;
  if (start.starts_with("PAR1")) return Content::parquet;
  if (start.starts_with("ARROW1") || start.starts_with("\xff\xff\xff\xff")) return Content::ipc;
  const Choices<std::string_view> others{
      {"is UTF-16; save it as UTF-8", "\xff\xfe"},
      {"is UTF-16; save it as UTF-8", "\xfe\xff"},
      {"is a zip archive or a workbook; unpack it, or save it as CSV", "PK\3\4"},
      {"is compressed with bzip2; unpack it first", "BZh91AY"},
      {"is compressed with xz; unpack it first", "\xfd\x37zXZ"},
      {"is compressed with zstd; unpack it first", "\x28\xb5\x2f\xfd"},
      {"is HDF5, which cannot be read", "\x89HDF"},
      {"is an IPAC table, which cannot be read; ask for VOTable", "\\fixlen"}};
  for (const auto& [complaint, magic] : others) {
    if (start.starts_with(magic)) throw Error("{}", complaint);
  }
  if (std::ranges::count(start, '\0') * 20 > std::ssize(start))
    throw Error("is not FITS, VOTable, Parquet, Arrow or text");
  if (start.starts_with("\xef\xbb\xbf")) start.erase(0, 3);
  const std::string text = lower_case(trim(start));
  const bool is_xml = text.starts_with("<?") || text.starts_with("<!") ||
                      text.starts_with("<html") ||
                      (text.starts_with('<') && text.find("votable") < 40);
  return is_xml ? Content::xml : Content::text;
}

std::unique_ptr<TableSource> open_file(const SharedFile& file, const std::string& part,
                                       const std::shared_ptr<SeenKinds>& seen) {
  const std::string name = file->path().string();
  const Content content = at_place(name, [&] { return recognise(file); });
  if (content == Content::text) return open_text_table(file, part, seen);
  return at_place(name, [&] {
    if (content == Content::xml) return open_votable(file, part);
    if (content == Content::fits) return open_fits(unpacked(file), part);
    if (!part.empty()) throw Error("holds one table, so '#{}' picks nothing", part);
    return content == Content::parquet ? open_parquet(unpacked(file)) : open_ipc(unpacked(file));
  });
}

/// A HATS collection holds its catalogue beside margins and indexes, which repeat its rows.
fs::path primary_catalogue(const fs::path& folder) {
  if (!fs::exists(folder / "collection.properties")) return folder;
  for (const std::string& line : split(InputFile(folder / "collection.properties").text(), '\n')) {
    const std::vector<std::string> sides = split(line, '=');
    if (sides.size() == 2 && sides[0] == "hats_primary_table_url")
      return folder / fs::path(sides[1]).filename();
  }
  return folder;
}

/// Spark, Dask and pyarrow keep a partition's key only in its folder's name, as "band=g".
/// The folders of HATS are pixels, which follow from the positions.
Choices<std::string> partition_keys(const fs::path& file, const fs::path& folder) {
  Choices<std::string> keys;
  if (file.native().find("Norder=") != std::string::npos) return keys;
  for (const fs::path& level : file.lexically_relative(folder).parent_path()) {
    const std::vector<std::string> sides = split(level.native(), '=');
    if (sides.size() != 2) continue;
    const bool is_null = sides[1] == "__HIVE_DEFAULT_PARTITION__";
    keys.emplace_back(sides[0], is_null ? "" : arrow::util::UriUnescape(sides[1]));
  }
  return keys;
}

struct Input {
  fs::path path;
  std::string part;
  std::uintmax_t bytes = UINTMAX_MAX;
  /// A pipe can be opened only once.
  SharedFile copy;
  Choices<std::string> keys;
  const LentTable* lent = nullptr;

  std::string name() const {
    if (lent != nullptr) return lent->name();
    return copy ? copy->path() : path;
  }
  std::unique_ptr<TableSource> open(const std::shared_ptr<SeenKinds>& seen) const {
    if (lent != nullptr) return lent->open();
    return add_constants(open_file(copy ? copy : open_input(path), part, seen), keys);
  }
};

std::vector<Input> files_of(const std::vector<std::string>& inputs) {
  const std::vector<std::string> expanded = expand_inputs(inputs);
  std::vector<Input> files;
  files.reserve(expanded.size());
  for (const std::string& input : expanded) {
    if (const auto* const lent = dynamic_cast<const LentTable*>(LentInput::find(input))) {
      files.push_back({.lent = lent});
      continue;
    }
    InputName name(input);
    std::error_code not_plain;
    // Only a plain file has a size.
    const std::uintmax_t bytes = fs::file_size(name.file, not_plain);
    if (!not_plain && input != "-") {
      files.push_back({.path = std::move(name.file), .part = name.part, .bytes = bytes});
    } else if (fs::is_directory(name.file, not_plain)) {
      for (const fs::path& file : tables_in(name.file))
        files.push_back({.path = file,
                         .part = name.part,
                         .bytes = fs::file_size(file, not_plain),
                         .keys = partition_keys(file, name.file)});
    } else {
      files.push_back({.path = name.file, .part = name.part, .copy = open_input(name.file)});
    }
  }
  if (files.empty()) throw Error("no table was named");
  return files;
}

/// Reads every file through, since damage may lie at its end and none of a bad file's rows may be
/// used.
void drop_bad_files(std::vector<Input>& files) {
  const IoTuning alone{one_thread};
  std::vector<std::string> faults(files.size());
  parallel_for(Execution().with_blocks_of(1), files.size(), [&](const Block& block) {
    try {
      const std::unique_ptr<TableSource> source =
          files[block.index].open(std::make_shared<SeenKinds>());
      const Columns columns = all_columns(*source);
      with_final_types(*source, columns, alone,
                       [&] { scan(*source, columns, alone, [](const Batch&) {}); });
    } catch (const Error& error) {
      faults[block.index] = error.what();
    }
  });
  std::vector<Input> good;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (faults[i].empty()) {
      good.push_back(std::move(files[i]));
    } else {
      notice("Skipping " + faults[i]);
    }
  }
  if (good.empty()) throw Error("none of the files can be read");
  if (good.size() < files.size())
    notice(fmt::format("Skipped {} of {}", with_commas(files.size() - good.size()),
                       counted(files.size(), "file")));
  files = std::move(good);
}

}  // namespace

std::vector<fs::path> tables_in(const fs::path& folder) {
  std::vector<fs::path> files;
  const fs::path top = primary_catalogue(folder);
  for (auto entry = fs::recursive_directory_iterator(top); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.starts_with('_')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && !format_of_name(name).empty()) {
      files.push_back(entry->path());
    }
  }
  const auto keep_if_any = [&](const auto& is_wanted) {
    if (std::ranges::any_of(files, is_wanted)) std::erase_if(files, std::not_fn(is_wanted));
  };
  keep_if_any([](const fs::path& file) {
    return format_of_name(file) == "parquet" || format_of_name(file).starts_with("arrow");
  });
  keep_if_any(
      [](const fs::path& file) { return file.native().find("Norder=") != std::string::npos; });
  if (files.empty()) throw Error("{}: is a folder with no tables in it", folder.string());
  std::ranges::sort(files, in_natural_order);

  std::set<std::string> catalogues;
  for (const fs::path& file : files) {
    const std::size_t order = file.native().rfind("Norder=");
    if (order != std::string::npos) catalogues.insert(file.native().substr(0, order));
  }
  if (catalogues.size() > 1) {
    throw Error("{}: holds several HATS catalogues, such as {} and {}; name one", folder.string(),
                *catalogues.begin(), *catalogues.rbegin());
  }
  return files;
}

std::unique_ptr<TableSource> open_tables(const std::vector<std::string>& inputs,
                                         BadFiles bad_files) {
  const auto files = std::make_shared<std::vector<Input>>(files_of(inputs));
  if (bad_files == BadFiles::skip) drop_bad_files(*files);
  const auto open = [files, seen = std::make_shared<SeenKinds>()](std::size_t index) {
    return (*files)[index].open(seen);
  };
  const auto is_small = [files](std::size_t index) {
    constexpr std::uintmax_t small_bytes = 2 << 20;
    const Input& file = (*files)[index];
    // Among mixed formats, the order in which text files are opened could decide a type.
    return file.bytes <= small_bytes && file.path.extension() == files->front().path.extension();
  };
  std::vector<std::string> names;
  std::ranges::transform(*files, std::back_inserter(names), &Input::name);
  return concatenate({.names = std::move(names), .open = open, .is_small = is_small});
}

Table read_table(const std::string& input, const Execution& execution) {
  const std::unique_ptr<TableSource> source = open_tables({input});
  return read_whole(*source, all_columns(*source), {execution});
}

bool looks_like_table(const fs::path& file) {
  try {
    const SharedFile opened = open_input(file);
    const Content content = recognise(opened);
    const std::string start = ByteReader(opened).text(4096);
    if (content == Content::xml) return start.find("VOTABLE") != std::string::npos;
    const std::string format = format_of_name(file);
    return content != Content::text || start.starts_with("# %ECSV") || format == "csv" ||
           format == "tsv";
  } catch (const Error&) {
    return false;
  }
}

}  // namespace skytune
