#pragma once

#include <unistd.h>

#include <filesystem>
#include <string_view>
#include <utility>

namespace skytune {

/// Owns a file descriptor. A negative one stands for none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  /// Cuts a file to `size`, and writes from there on. An Error that names `path` if it is shorter.
  void continue_at(std::size_t size, const std::filesystem::path& path) const;

 private:
  int number_;
};

/// On failure, errno has the cause.
bool write_all(int descriptor, std::string_view bytes);

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

}  // namespace skytune
