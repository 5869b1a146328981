# rattler-build build --recipe recipe --channel conda-forge --output-dir build/conda
context:
  version: 0.1.0

package:
  name: skytune
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake -S . -B build/package -G Ninja ${CMAKE_ARGS}
      -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
      -DCMAKE_INSTALL_PREFIX="${PREFIX}" -DCMAKE_PREFIX_PATH="${PREFIX}"
      -DPython3_EXECUTABLE="${PYTHON}"
    - cmake --build build/package --parallel "${CPU_COUNT}"
    - cmake --install build/package

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
    - pkg-config
  # As in environment.yml. Each library adds itself to `run`.
  host:
    - cfitsio >=4.4
    - cli11 >=2.4
    - elfutils
    - expat >=2.6
    - fast_float >=7
    - fmt >=11
    - font-ttf-dejavu-sans-mono
    - freetype
    - gperftools >=2.16
    - isa-l
    - libarrow 25.*
    - libgomp
    - libhwy >=1.3
    - liblzma-devel
    - libparquet 25.*
    - libpng >=1.6
    - libsqlite
    - nanobind >=2.9
    - nlohmann_json >=3.11
    - openmpi >=5
    - python
    - simdutf >=7
    - tbb-devel >=2022
    - tomlplusplus >=3.3
    - unordered_dense >=4.4
    - xxhash
    - yaml-cpp >=0.8
    - zlib
  run:
    # Preloaded by profiles, and not linked.
    - gperftools >=2.16
    - jinja2
    - matplotlib-base
    - numpy >=2
    - pyarrow-core 25.*
    - python

tests:
  - script:
      - test "$(skytune --version)" = "skytune ${{ version }}"
      - python -c "import skytune; assert len(skytune.match([1], [2], [1], [2], 1).rows1) == 1"

about:
  summary: Benchmarks, profiles and tunes astronomical catalogue work, and does it
  license: BSD-3-Clause
  license_file: LICENSE
