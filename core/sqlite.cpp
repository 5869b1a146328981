#include "core/sqlite.h"

#include <cmath>

#include "core/error.h"
#include "core/input_file.h"

namespace skytune {

std::size_t Database::Row::count() {
  return static_cast<std::size_t>(sqlite3_column_int64(statement_, column_++));
}

double Database::Row::number() {
  const int column = column_++;
  return sqlite3_column_type(statement_, column) == SQLITE_NULL
             ? NAN
             : sqlite3_column_double(statement_, column);
}

std::string Database::Row::text() {
  const int column = column_++;
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
}

Database::Database(std::filesystem::path file, bool writable) : file_(std::move(file)) {
  if (!writable) const InputFile explains_a_missing_file(file_);
  sqlite3* opened = nullptr;
  // Even a reader asks to write, so that it can roll back what a killed writer left half done.
  const int status =
      sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &opened,
                      SQLITE_OPEN_READWRITE | (writable ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, 60'000);
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  throw Error("{}: {}", file_.string(), sqlite3_errmsg(handle_.get()));
}

void Database::run(const std::string& sql, const std::vector<Value>& parameters,
                   const std::function<void(Row)>& each_row) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int place = 0;
  for (const Value& value : parameters) {
    ++place;
    if (const auto* text = std::get_if<std::string>(&value)) {
      check(
          sqlite3_bind_text64(statement, place, text->data(), text->size(), nullptr, SQLITE_UTF8));
    } else if (const auto* number = std::get_if<double>(&value)) {
      check(sqlite3_bind_double(statement, place, *number));
    } else {
      check(sqlite3_bind_int64(statement, place,
                               static_cast<sqlite3_int64>(std::get<std::size_t>(value))));
    }
  }
  int status = 0;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    if (each_row) each_row(Row(statement));
  }
  check(status);
}

std::size_t Database::count(const std::string& sql, const std::vector<Value>& parameters) {
  std::size_t answer = 0;
  run(sql, parameters, [&](Row row) { answer = row.count(); });
  return answer;
}

void Database::check_format(const Format& format) {
  if (count("PRAGMA application_id") != format.application_id)
    throw Error("{}: is not a file of skytune's {}", file_.string(), format.holds);
  if (const std::size_t version = count("PRAGMA user_version"); version != format.version) {
    throw Error("{}: has format {}, and this skytune reads format {}; upgrade skytune",
                file_.string(), version, format.version);
  }
}

bool Database::claim_if_empty(const Format& format) {
  if (count("SELECT count(*) FROM sqlite_master") > 0) {
    check_format(format);
    return false;
  }
  run(fmt::format("PRAGMA application_id = {}", format.application_id));
  run(fmt::format("PRAGMA user_version = {}", format.version));
  return true;
}

void Database::transact(const std::function<void()>& changes) {
  run("BEGIN IMMEDIATE");
  try {
    changes();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

std::size_t Database::last_row_id() const {
  return static_cast<std::size_t>(sqlite3_last_insert_rowid(handle_.get()));
}

}  // namespace skytune
