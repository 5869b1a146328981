#include "core/output_file.h"

#include "core/input_file.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

using Output = WithFolder;

TEST_F(Output, AppearsWholeOrNotAtAll) {
  const auto file = write("out", "old");
  EXPECT_TRUE(fails_with("--overwrite", [&] { const OutputFile refused(file, false); }));
  OutputFile(file, true).write("abandoned");
  EXPECT_EQ(InputFile(file).text(), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("")), {}), 1);
}

TEST_F(Output, KeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  fs::permissions(write("target", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", path("link"));
  replace_file(path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(InputFile(path("target")).text(), "new");
  EXPECT_EQ(fs::status(path("target")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Output, DoesNotReplaceAFileThatAppearedMeanwhile) {
  OutputFile file(path("out"), false);
  write("out", "theirs");
  EXPECT_TRUE(fails_with("already exists", [&] { file.commit(); }));
  EXPECT_EQ(InputFile(path("out")).text(), "theirs");
}

}  // namespace
}  // namespace skytune::test
