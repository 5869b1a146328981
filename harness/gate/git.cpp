#include "harness/gate/git.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>

#include "core/input_file.h"
#include "core/output_file.h"
#include "core/progress.h"
#include "core/text.h"
#include "harness/interrupt.h"
#include "harness/measure/fingerprint.h"
#include "harness/measure/process.h"

namespace skytune {

namespace fs = std::filesystem;

Git::Git(const Program& program, fs::path folder) : program_(program), folder_(std::move(folder)) {
  // With these, a forced checkout in the cache would land in the user's own tree.
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"})
    unsetenv(name);
}

std::string Git::run(const std::vector<std::string>& arguments) const {
  std::vector<std::string> command{"git", "-c", "core.hooksPath=/dev/null", "--no-optional-locks"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return std::string(trim(at_place("git " + arguments.front(), [&] {
    return output_of(program_, {.command = command, .folder = folder_});
  })));
}

std::optional<std::string> Git::attempt(const std::vector<std::string>& arguments) const {
  try {
    return run(arguments);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::string> Git::commit(const std::string& ref) const {
  return attempt({"rev-parse", "--verify", "--end-of-options", ref + "^{commit}"});
}

CachedCheckout::CachedCheckout(const Program& program, const fs::path& repository,
                               const std::string& commit)
    : commit_(commit) {
  const fs::path cache = program.user_folder("XDG_CACHE_HOME", ".cache");
  if (cache.empty()) throw Error("set XDG_CACHE_HOME or HOME, for the checkout of the base");
  folder_ = cache / "checkouts" / hash_of_text(repository.string()).substr(0, 12);
  fs::create_directories(root());
  fs::permissions(folder_, fs::perms::owner_all);
  lock_ = Descriptor(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock_ && flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    notice(fmt::format("Waiting for another check to finish with {}", root().string()));
    while (flock(lock_.get(), LOCK_EX) != 0 && errno == EINTR) throw_if_interrupted();
  }
  if (!lock_ || flock(lock_.get(), LOCK_EX) != 0) throw file_error(folder_, "lock");

  const Git git(program, root());
  git.run({"init", "--quiet"});
  if (git.commit("HEAD") == commit && fs::exists(folder_ / "built")) return;
  fs::remove(folder_ / "built");
  // Left by a killed run. We hold the lock, so no git is at work here.
  fs::remove(root() / ".git" / "index.lock");
  git.run({"fetch", "--quiet", "--force", "--tags", "--update-shallow", repository, commit});
  git.run({"checkout", "--quiet", "--force", "--detach", commit});
}

bool CachedCheckout::is_built(const std::string& recipe) const {
  return fs::exists(folder_ / "built") && InputFile(folder_ / "built").text() == commit_ + recipe;
}

void CachedCheckout::mark_built(const std::string& recipe) const {
  replace_file(folder_ / "built", commit_ + recipe);
}

}  // namespace skytune
