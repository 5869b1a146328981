// The C++ side of python_overhead.py. Usage: python_baseline A.fits B.fits OUTPUT.fits
// For each name on standard input, does that work once and prints the seconds that it took.

#include <iostream>

#include "kernels/healpix/pixelizer.h"
#include "kernels/match/groups.h"
#include "python/native/renderer.h"

namespace {

using namespace skytune;

template <class Held>
struct Released : Held {
  Released() : Held{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

/// A generated catalogue in memory. Its columns start with id, ra and dec.
struct Loaded {
  explicit Loaded(const std::string& file, const std::string& name) {
    Released<ArrowArrayStream> read;
    python::load_table({.names = {file}}, &read);
    loans = python::lend({.lent = {{name, &read}}});
    Released<ArrowArrayStream> again;
    python::load_table({.names = {name}}, &again);
    again.get_next(&again, &rows);
  }

  std::span<const double> column(int index) const {
    return {static_cast<const double*>(rows.children[index]->buffers[1]),
            static_cast<std::size_t>(rows.length)};
  }
  Positions positions() const { return {.ra = column(1), .dec = column(2)}; }

  python::Loans loans;
  Released<ArrowArray> rows;
};

void index_pixels(Positions raw) {
  Buffer<healpix::Cell> cells(raw.size());
  parallel_for({}, cells.size(), [&](const Block& block) {
    const Positions part = raw.slice(block.begin, block.size());
    if (!is_clean(part)) throw Error("a position is not valid");
    healpix::pixelize_simd(part, 12, &cells[block.begin]);
  });
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  const std::string file = arguments[1];
  const Loaded a(file, "<a>");
  const Loaded b(arguments[2], "<b>");
  python::Call call({}, "none", [] { return false; });
  const WorkingFor scope(&call);
  const auto job = [&](const std::string& name, const std::vector<std::string>& inputs,
                       const python::Options& options) {
    return [=, &call] {
      Released<ArrowArrayStream> answer;
      python::run_job(call, name, {.names = inputs}, options, &answer);
    };
  };
  const python::Renderer renderer(call, {.names = {"<a>"}}, {{"weight", "mag"}});
  const MatchProblem arcsecond{.radius = 1.0 / 3600};
  const std::map<std::string, std::function<void()>> cases{
      {"match", [&] { crossmatch(a.positions(), b.positions(), arcsecond); }},
      {"group", [&] { find_friends(a.positions(), arcsecond); }},
      {"healpix_index", [&] { index_pixels(a.positions()); }},
      {"match_tables", job("match", {"<a>", "<b>"}, {{"radius", "1"}})},
      {"group_table", job("group", {"<a>"}, {{"radius", "1"}})},
      {"skymap", job("skymap", {"<a>"}, {{"order", "8"}, {"value", "mag:sum"}})},
      {"stats", job("stats", {"<a>"}, {})},
      {"read", job("convert", {file}, {})},
      {"write", [&] { python::write_table(call, {.names = {"<a>"}}, {}, arguments[3], true); }},
      {"Renderer", [&] { python::Renderer(call, {.names = {"<a>"}}, {{"weight", "mag"}}); }},
      {"draw", [&] { renderer.draw({}); }}};
  for (std::string name; std::getline(std::cin, name);) {
    const Stopwatch watch;
    cases.at(name)();
    std::cout << watch.seconds() << '\n' << std::flush;
  }
}
