name: skytune
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx=15
  - cmake>=3.25
  - ninja
  - pkg-config
  # C++ libraries
  - benchmark>=1.9
  - cfitsio>=4.4
  - cli11>=2.4
  - elfutils
  - fmt>=11
  - gperftools>=2.16
  - libarrow=25
  - libhwy>=1.3
  - liblzma-devel
  - libsqlite
  - nlohmann_json>=3.11
  - tbb-devel>=2022
  - tomlplusplus>=3.3
  - xxhash
  - zlib
  # Reports
  - python=3.12
  - jinja2
  - matplotlib-base
  # Tests, and the independent answers that they compare with
  - astropy-base
  - gtest
  - healpy
  - hypothesis
  - optuna
  - pytest
  - scipy
  - selenium
  # Linters
  - actionlint
  - clang=22
  - clang-tools=22
  - mypy
  - ruff
