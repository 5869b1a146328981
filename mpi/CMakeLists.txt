# A program of its own, since loading MPI would slow every start of skytune.
find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
  message(WARNING "MPI was not found, so skytune-mpi will not be built")
  return()
endif()

add_executable(skytune-mpi main.cpp mpi_team.cpp)
target_link_libraries(skytune-mpi PRIVATE skytune_tools MPI::MPI_C)
target_compile_definitions(skytune-mpi PRIVATE
  SKYTUNE_VERSION="${PROJECT_VERSION}" MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
skytune_optimise_for_build_time(skytune-mpi)
install(TARGETS skytune-mpi DESTINATION bin OPTIONAL)
