#include "io/formats.h"

#include "core/input_file.h"
#include "core/text.h"
#include "core/workload.h"
#include "io/csv/writer.h"
#include "io/fits/reader.h"
#include "io/fits/writer.h"

namespace skytune {
namespace {

bool is_fits(const InputFile& file) { return file.text(0, 9) == "SIMPLE  ="; }

TableOutput::Writer writer_for(const Destination& destination) {
  const Choices<TableOutput::Writer> formats{{"fits", write_fits}, {"csv", write_csv}};
  if (!destination.format.empty()) return choose("format", destination.format, formats);
  if (destination.path.empty() || destination.path == "-") return write_csv;
  const std::string extension = lower_case(destination.path.extension().string());
  if (extension == ".fits" || extension == ".fit" || extension == ".fts") return write_fits;
  if (extension == ".csv") return write_csv;
  throw Error("{}: the name must end in .fits or .csv, or --format must give one of the two",
              destination.path.string());
}

}  // namespace

Table read_table(const std::string& input, const Execution& execution) {
  const InputName name(input);
  const InputFile file(name.file);
  if (is_fits(file)) return read_fits(file, name.part, execution);
  const char* cause = "is not a FITS file, the only format that can be read";
  if (file.size() == 0) cause = "is empty";
  if (file.text(0, 2) == "\x1f\x8b") cause = "is compressed; unpack it with gunzip first";
  throw Error("{}: {}", name.file.string(), cause);
}

bool looks_like_table(const std::filesystem::path& file) { return is_fits(InputFile(file)); }

TableOutput::TableOutput(const Destination& destination)
    : writer_(writer_for(destination)), file_(destination.path, destination.overwrite) {}

void TableOutput::write(const TableView& table, const Execution& execution) {
  writer_(table, file_, execution);
}

}  // namespace skytune
