#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace skytune {

/// The exit statuses that every command shares.
enum class ExitStatus : int { done = 0, wrong_or_slower = 1, bad_input = 2, undecided = 3 };

/// Bad usage, bad input, or a failed read or write. The message is one line, for the user.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// For a system call that has just failed: "PATH: cannot ACTION: CAUSE".
inline Error file_error(const std::filesystem::path& path, std::string_view action) {
  const int cause = errno;
  return Error("{}: cannot {}: {}", path.string(), action, std::generic_category().message(cause));
}

/// Calls `action`, and puts "PLACE: " before the message of any Error that it throws.
template <class Action>
decltype(auto) at_place(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error("{}: {}", place, error.what());
  }
}

}  // namespace skytune
