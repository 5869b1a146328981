add_library(skytune_jobs
  convert/job.cpp
  generate.cpp
  group/job.cpp
  match/input.cpp
  match/input_options.cpp
  match/job.cpp
  match/join.cpp
  match/output_columns.cpp
  match/request.cpp
  positions/catalogue.cpp
  positions/columns.cpp
  positions/degrees.cpp
  positions/epoch.cpp
  positions/frame.cpp
  positions/sexagesimal.cpp)
target_link_libraries(skytune_jobs PUBLIC skytune_io skytune_kernels)
