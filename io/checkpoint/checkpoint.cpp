#include "io/checkpoint/checkpoint.h"

#include <fcntl.h>
#include <isa-l/crc64.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/inputs.h"
#include "core/sqlite.h"
#include "io/formats.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr Database::Format checkpoint_format{
    .application_id = 0x534b5943, .version = 1, .holds = "checkpoints"};
constexpr std::string_view setting_prefix = "setting ";
constexpr const char* journal_extension = ".journal";

std::string size_and_time(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{} bytes at {}.{:09}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

/// A wildcard may match the output too, once that exists.
std::string stamp_of_inputs(const std::vector<std::string>& inputs, const fs::path& output) {
  std::uint64_t sum = 0;
  for (const std::string& input : expand_inputs(inputs)) {
    const fs::path path = InputName(input).file;
    if (path == "-" || fs::is_other(path) || LentInput::find(input) != nullptr)
      throw Error("{}: --checkpoint needs inputs that are files, to read them again", input);
    for (const fs::path& file : fs::is_directory(path) ? tables_in(path) : std::vector{path}) {
      if (file.filename() == output.filename() && fs::weakly_canonical(file) == output) continue;
      const std::string stamp = Checkpoint::stamp_of(file);
      sum =
          crc64_ecma_refl(sum, reinterpret_cast<const unsigned char*>(stamp.data()), stamp.size());
    }
  }
  return fmt::to_string(sum);
}

}  // namespace

Checkpoint::Checkpoint(fs::path folder, Notes settings, const std::vector<std::string>& inputs,
                       const fs::path& output)
    : folder_(std::move(folder)) {
  if (output.empty() || output == "-" || fs::is_other(output))
    throw Error("--checkpoint needs a file to write, given with -o");
  output_ = fs::weakly_canonical(fs::absolute(output));
  inputs_stamp_ = stamp_of_inputs(inputs, output_);
  settings["the output"] = output_;
  // Wildcards and lists may gain or lose files that have not been reached.
  for (const std::string& input : expand_inputs(inputs)) {
    if (!InputName(input).part.empty()) settings["the tables picked"] += input + " ";
  }

  fs::create_directories(folder_);
  lock_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error("{}: another run is using this checkpoint", folder_.string());
  database_ = std::make_unique<Database>(folder_ / "checkpoint.db", true);
  database_->run("PRAGMA locking_mode = EXCLUSIVE");
  database_->transact([&] {
    if (database_->claim_if_empty(checkpoint_format))
      database_->run("CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID");
  });
  // One sync for each record.
  database_->run("PRAGMA journal_mode = WAL");
  database_->run("PRAGMA synchronous = FULL");
  database_->run("SELECT name, value FROM notes", {}, [&](Database::Row row) {
    const std::string name = row.text();
    notes_[name] = row.text();
  });

  Notes wanted;
  for (const auto& [name, value] : settings) wanted[std::string(setting_prefix) + name] = value;
  bool has_progress = false;
  for (const auto& [name, value] : notes_) {
    if (name.starts_with(setting_prefix)) wanted.emplace(name, "");
    has_progress |= name.starts_with("pass ");
  }
  const auto differing = std::ranges::find_if(
      wanted, [&](const auto& each) { return note(each.first) != each.second; });
  if (!note("delivered").empty()) {
    is_finished_ = differing == wanted.end() && finish_earlier_delivery();
    if (is_finished_) return;
  } else if (differing == wanted.end()) {
    return;
  } else if (has_progress) {
    throw changed(fmt::format("{} was '{}' and is now '{}'",
                              differing->first.substr(setting_prefix.size()),
                              note(differing->first), differing->second));
  }
  discard_progress();
  wanted["partial output"] = output_.parent_path() / OutputFile::hidden_name();
  record(wanted);
}

Checkpoint::~Checkpoint() {
  // A run that ends with nothing to go on from leaves nothing beside the output.
  std::error_code ignored;
  if (note("pass output").empty() && note("delivered").empty())
    fs::remove(partial_output(), ignored);
}

std::string Checkpoint::stamp_of(const fs::path& file) {
  const std::string facts = size_and_time(file);
  return facts.empty() ? "" : fmt::format("{}: {}", file.string(), facts);
}

bool Checkpoint::finish_earlier_delivery() {
  if (note("inputs") != inputs_stamp_) return false;
  if (size_and_time(partial_output()) == note("delivered")) fs::rename(partial_output(), output_);
  remove_journals();
  return size_and_time(output_) == note("delivered");
}

void Checkpoint::remove_journals() const {
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder_), {})) {
    if (file.extension() == journal_extension && file.filename().native().starts_with("skytune-"))
      fs::remove(file);
  }
}

void Checkpoint::discard_progress() {
  if (notes_.empty()) return;
  const fs::path partial = partial_output();
  database_->run("DELETE FROM notes");
  notes_.clear();
  if (partial.filename().native().starts_with(".skytune-")) fs::remove(partial);
  remove_journals();
}

void Checkpoint::require_same_inputs() {
  if (note("inputs").empty()) record({{"inputs", inputs_stamp_}});
  if (note("inputs") != inputs_stamp_) throw changed("an input has changed");
}

fs::path Checkpoint::journal(const std::string& name) const {
  return folder_ / ("skytune-" + name + journal_extension);
}

void Checkpoint::deliver(OutputFile& output) {
  output.sync();
  output.refuse_existing();
  record({{"inputs", inputs_stamp_}, {"delivered", size_and_time(partial_output())}});
  output.commit();
  sync_folder(output_.parent_path());
  remove_journals();
}

std::string Checkpoint::note(const std::string& name) const {
  const auto found = notes_.find(name);
  return found == notes_.end() ? "" : found->second;
}

void Checkpoint::record(const Notes& notes) {
  database_->transact([&] {
    for (const auto& [name, value] : notes) {
      if (value.empty()) {
        database_->run("DELETE FROM notes WHERE name = ?", {name});
        notes_.erase(name);
      } else {
        database_->run("REPLACE INTO notes VALUES (?, ?)", {name, value});
        notes_[name] = value;
      }
    }
  });
}

Error Checkpoint::changed(const std::string& what) const {
  return Error("{}: cannot resume, because {}; remove that folder to start again", folder_.string(),
               what);
}

}  // namespace skytune
