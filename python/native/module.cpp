// skytune._native. It takes only what the kernels take; the package converts everything else.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <omp.h>

#include "core/units.h"
#include "python/native/arrays.h"
#include "python/native/renderer.h"

namespace skytune::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

using Doubles = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Streams = std::map<std::string, nb::capsule>;
constexpr const char* stream_name = "arrow_array_stream";

/// Leaves the exception of a signal's handler, such as KeyboardInterrupt, set on this thread.
bool has_signal_raised() {
  const nb::gil_scoped_acquire gil;
  return PyErr_CheckSignals() != 0;
}

template <class Work>
decltype(auto) without_gil(Call& call, const Work& work) {
  try {
    const nb::gil_scoped_release released;
    const WorkingFor scope(&call);
    return work();
  } catch (...) {
    // A reader may have reworded the exception that stopped it.
    if (call.was_stopped()) throw nb::python_error();
    throw;
  }
}

/// A message may quote any bytes of a file.
nb::object text_of(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

nb::list texts_of(const std::vector<std::string>& messages) {
  nb::list texts;
  for (const std::string& message : messages) texts.append(text_of(message));
  return texts;
}

void raise_in_python(const std::exception_ptr& thrown, void* error_type) {
  const auto raise = [&](const std::string& message) {
    PyErr_SetObject(static_cast<PyObject*>(error_type), text_of(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    raise(error.path1().string() + ": " + error.code().message());
  }
}

Positions positions_of(const Doubles& ra, const Doubles& dec) {
  return {.ra = {ra.data(), ra.size()}, .dec = {dec.data(), dec.size()}};
}

/// The array owns the buffer.
template <class T>
nb::object to_numpy(Buffer<T> buffer) {
  auto* const owned = new Buffer<T>(std::move(buffer));
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Buffer<T>*>(held); });
  nb::object array = nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner).cast();
  // nanobind makes NumPy's longlong, whose scalars are not instances of int64.
  return std::is_integral_v<T> ? array.attr("view")("int64") : array;
}

template <class... T>
nb::tuple to_numpy(std::tuple<Buffer<T>...> buffers) {
  return std::apply([](auto&... each) { return nb::make_tuple(to_numpy(std::move(each))...); },
                    buffers);
}

/// Lives as long as the picture that holds it.
template <class T>
auto view_of(void* cells, int height, int width, std::size_t depth) {
  return nb::ndarray<nb::numpy, T>(
      cells, {static_cast<std::size_t>(height), static_cast<std::size_t>(width), depth});
}

Inputs inputs_of(const std::vector<std::string>& names, const Streams& streams) {
  Inputs inputs{.names = names};
  for (const auto& [name, capsule] : streams)
    inputs.lent[name] = static_cast<ArrowArrayStream*>(capsule.data(stream_name));
  return inputs;
}

template <class Export>
nb::capsule exported(Call& call, const Export& export_to) {
  auto* const stream = new ArrowArrayStream{};
  nb::capsule capsule(stream, stream_name, [](void* held) noexcept {
    const std::unique_ptr<ArrowArrayStream> own(static_cast<ArrowArrayStream*>(held));
    if (own->release != nullptr) own->release(own.get());
  });
  without_gil(call, [&] { export_to(stream); });
  return capsule;
}

void bind_calls(nb::module_& module) {
  const nb::object error = nb::steal(PyErr_NewExceptionWithDoc(
      "skytune.Error", "Bad input, or a failed read or write.", PyExc_ValueError, nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(raise_in_python, error.ptr());

  nb::class_<Call>(module, "Call")
      .def("__init__",
           [](Call* call, const std::vector<std::string>& sets, const std::string& tuned) {
             new (call) Call(sets, tuned, has_signal_raised);
           })
      .def_prop_ro("warnings", [](const Call& call) { return texts_of(call.warnings); })
      .def_prop_ro("summaries", [](const Call& call) { return texts_of(call.summaries); })
      .def_prop_ro("explanation", [](const Call& call) { return text_of(call.explanation); });
  module.def("end_idle_threads", [] { omp_pause_resource_all(omp_pause_soft); });
}

void bind_arrays(nb::module_& module) {
  module.def("degrees_per", [](const std::string& unit) { return degrees_per(unit); });
  // With noconvert, an array that would have to be copied is refused.
  module.def(
      "match",
      [](Call& call, const Doubles& ra1, const Doubles& dec1, const Doubles& ra2,
         const Doubles& dec2, const std::string& radius, const std::string& find) {
        return to_numpy(without_gil(call, [&] {
          return match(call, positions_of(ra1, dec1), positions_of(ra2, dec2), radius, find);
        }));
      },
      "call"_a, "ra1"_a.noconvert(), "dec1"_a.noconvert(), "ra2"_a.noconvert(),
      "dec2"_a.noconvert(), "radius"_a, "find"_a);
  module.def(
      "group",
      [](Call& call, const Doubles& ra, const Doubles& dec, const std::string& radius) {
        return to_numpy(
            without_gil(call, [&] { return group(call, positions_of(ra, dec), radius); }));
      },
      "call"_a, "ra"_a.noconvert(), "dec"_a.noconvert(), "radius"_a);
  module.def(
      "healpix_index",
      [](Call& call, const Doubles& ra, const Doubles& dec, int order, bool is_ring) {
        return to_numpy(without_gil(
            call, [&] { return healpix_index(call, positions_of(ra, dec), order, is_ring); }));
      },
      "call"_a, "ra"_a.noconvert(), "dec"_a.noconvert(), "order"_a, "is_ring"_a);
}

void bind_tables(nb::module_& module) {
  using Names = std::vector<std::string>;
  module.def("run_job", [](Call& call, const std::string& job, const Names& names,
                           const Streams& streams, const Options& options) {
    const Inputs inputs = inputs_of(names, streams);
    return exported(call, [&](ArrowArrayStream* out) { run_job(call, job, inputs, options, out); });
  });
  module.def("load_table", [](Call& call, const Names& names, const Streams& streams) {
    const Inputs inputs = inputs_of(names, streams);
    return exported(call, [&](ArrowArrayStream* out) { load_table(inputs, out); });
  });
  module.def("write_table", [](Call& call, const Names& names, const Streams& streams,
                               const Options& options, const std::string& path, bool overwrite) {
    const Inputs inputs = inputs_of(names, streams);
    without_gil(call, [&] { write_table(call, inputs, options, path, overwrite); });
  });

  nb::class_<Picture>(module, "Picture")
      .def_prop_ro("bins",
                   [](Picture& picture) {
                     render::Grid& grid = picture.grid;
                     return view_of<double>(grid.bins.data(), grid.height, grid.width, 2);
                   })
      .def_prop_ro("rgb",
                   [](Picture& picture) {
                     Image& image = picture.image;
                     return view_of<std::uint8_t>(image.pixels.data(), image.height, image.width,
                                                  3);
                   })
      .def("png", [](const Picture& picture, Call& call) {
        const std::string bytes = without_gil(call, [&] { return picture.image.png(); });
        return nb::bytes(bytes.data(), bytes.size());
      });
  nb::class_<Renderer>(module, "Renderer")
      .def("__init__",
           [](Renderer* renderer, Call& call, const Names& names, const Streams& streams,
              const Options& options) {
             const Inputs inputs = inputs_of(names, streams);
             without_gil(call, [&] { new (renderer) Renderer(call, inputs, options); });
           })
      .def_prop_ro("caption", [](const Renderer& renderer) { return text_of(renderer.caption()); })
      .def("draw", [](const Renderer& renderer, Call& call, const Options& view) {
        return without_gil(call, [&] { return renderer.draw(view); });
      });
}

}  // namespace
}  // namespace skytune::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it so.
NB_MODULE(_native, module) {
  // A notebook that keeps a result until it ends has leaked nothing.
  nanobind::set_leak_warnings(false);
  module.attr("version") = SKYTUNE_VERSION;
  skytune::python::bind_calls(module);
  skytune::python::bind_arrays(module);
  skytune::python::bind_tables(module);
}
