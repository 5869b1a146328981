#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace skytune {

/// An SQLite file. Values reach it only as bound parameters. Failures are Errors that name the
/// file.
class Database {
 public:
  /// NaN is stored as NULL, and NULL read as a number is NaN.
  using Value = std::variant<std::size_t, double, std::string>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    /// Each call reads the next column.
    std::size_t count();
    double number();
    std::string text();

   private:
    sqlite3_stmt* statement_;
    int column_ = 0;
  };

  /// What a file holds, as its header records it.
  struct Format {
    std::size_t application_id;
    std::size_t version;
    const char* holds;
  };

  Database(std::filesystem::path file, bool writable);

  /// An Error if the file holds something else, or is newer.
  void check_format(const Format& format);
  /// Marks an empty file as of this format and returns true. Checks any other.
  bool claim_if_empty(const Format& format);

  const std::filesystem::path& file() const { return file_; }
  /// Runs one statement.
  void run(const std::string& sql, const std::vector<Value>& parameters = {},
           const std::function<void(Row)>& each_row = {});
  /// Runs a statement whose answer is one whole number.
  std::size_t count(const std::string& sql, const std::vector<Value>& parameters = {});
  /// All of `changes` takes effect, or none.
  void transact(const std::function<void()>& changes);
  std::size_t last_row_id() const;

 private:
  void check(int status) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace skytune
