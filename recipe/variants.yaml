c_compiler_version: ["15"]
cxx_compiler_version: ["15"]
c_stdlib: [sysroot]
# Before this, threads need a library of their own, and 2.28 cannot spawn in another folder.
c_stdlib_version: ["2.34"]
python: ["3.12"]
