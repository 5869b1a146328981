#include "jobs/generate.h"

#include "core/progress.h"
#include "core/stages.h"
#include "core/text.h"
#include "core/units.h"

namespace skytune {
namespace {

TableView table_of(const SyntheticSky& sky, Source (SyntheticSky::*source_at)(std::uint64_t) const,
                   std::size_t rows, const Execution& execution) {
  const Stage stage("generate");
  Buffer<std::int64_t> ids(rows);
  Buffer<double> ra(rows);
  Buffer<double> dec(rows);
  Buffer<float> magnitudes(rows);
  Buffer<float> errors(rows);
  parallel_for(execution, rows, [&](const Block& block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const Source source = (sky.*source_at)(row);
      ids[row] = source.id;
      ra[row] = source.position.ra;
      dec[row] = source.position.dec;
      magnitudes[row] = source.magnitude;
      errors[row] = source.error_arcsec;
    }
  });
  TableView view{.rows = rows};
  const auto add = [&](const char* name, const Column& values, const char* unit, const char* ucd) {
    view.columns.push_back(
        {.field = make_field(name, values->type, {{meta::unit, unit}, {meta::ucd, ucd}}),
         .values = values});
  };
  add("id", to_column(std::move(ids)), "", "meta.id;meta.main");
  add("ra", to_column(std::move(ra)), "deg", "pos.eq.ra;meta.main");
  add("dec", to_column(std::move(dec)), "deg", "pos.eq.dec;meta.main");
  add("mag", to_column(std::move(magnitudes)), "mag", "phot.mag");
  add("pos_err", to_column(std::move(errors)), "arcsec", "stat.error;pos");
  return view;
}

}  // namespace

void generate(const SyntheticProblem& problem, const Destination& catalogue,
              const std::optional<Destination>& partner, const Execution& execution) {
  constexpr double row_bytes = 32;
  const double bytes = row_bytes * static_cast<double>(problem.rows);
  if (bytes > 0.9 * static_cast<double>(available_memory())) {
    throw Error("{} need {} of memory, which is more than there is", counted(problem.rows, "row"),
                format_bytes(bytes));
  }
  if (partner &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(partner->path)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute("." / catalogue.path))) {
    throw Error("{}: the catalogue and its partner need different files", partner->path.string());
  }
  TableOutput catalogue_output(catalogue);
  std::optional<TableOutput> partner_output;
  if (partner) partner_output.emplace(*partner);

  const SyntheticSky sky(problem);
  catalogue_output.write(table_of(sky, &SyntheticSky::source, problem.rows, execution), execution);
  if (partner_output) {
    partner_output->write(table_of(sky, &SyntheticSky::partner, problem.rows, execution),
                          execution);
    partner_output->commit();
    notice(fmt::format("{} of the partner's {} lie within {:g} arcsec of the row with the same id",
                       with_commas(sky.counterparts()), counted(problem.rows, "row"),
                       problem.largest_offset * 3600));
  }
  catalogue_output.commit();
}

}  // namespace skytune
