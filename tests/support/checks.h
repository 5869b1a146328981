#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "core/error.h"
#include "core/output_file.h"
#include "harness/store/folder.h"

namespace skytune::test {

/// Succeeds if `action` throws an Error whose message holds `part`.
template <class Action>
testing::AssertionResult fails_with(const std::string& part, const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    if (std::string(error.what()).find(part) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// A fixture with an empty folder.
class WithFolder : public testing::Test {
 protected:
  std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  std::filesystem::path write(const std::string& name, const std::string& content) const {
    replace_file(path(name), content);
    return path(name);
  }

 private:
  ScratchFolder folder_{ScratchFolder::new_name_in(testing::TempDir())};
};

}  // namespace skytune::test
