add_library(skytune_jobs
  convert/job.cpp
  generate.cpp
  match/job.cpp
  match/join.cpp
  positions/catalogue.cpp
  positions/columns.cpp
  positions/degrees.cpp
  positions/frame.cpp
  positions/sexagesimal.cpp)
target_link_libraries(skytune_jobs PUBLIC skytune_io skytune_kernels)
