cmake_minimum_required(VERSION 3.25)
project(wordcount LANGUAGES CXX)

if(NOT TARGET skytune::commands)
  find_package(skytune 0.1 REQUIRED)
endif()

add_executable(wordcount count.cpp main.cpp)
target_link_libraries(wordcount PRIVATE skytune::commands)
# Line tables let a profile name inlined functions.
target_compile_options(wordcount PRIVATE -g1)
